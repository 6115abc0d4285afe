import { PNG } from 'pngjs';
import { test as base } from '../browser/support.ts';
import { startModelStandIn, type Answer, type ModelCall, type ModelStandIn } from '../support/model-stand-in.ts';

export const test = base.extend<{ models: ModelStandIn }>({
  models: async ({}, use) => {
    const models = await startModelStandIn();
    await use(models);
    await models.close();
  },
});

/** Each way in which a model can fail, with the code that the command must give. */
export const failures: [Answer, string][] = [
  [{ status: 401 }, 'provider_authentication'],
  [{ status: 429 }, 'provider_rate_limited'],
  ['hang', 'provider_timeout'],
  ['nonsense', 'provider_invalid_response'],
];
/** A short time limit, for the call that hangs only. */
export const limitFor = (answer: Answer) => (answer === 'hang' ? { SURF_SEMANTIC_TIMEOUT_SECONDS: '0.2' } : {});

const RED = [255, 0, 0];
const MAGENTA = [255, 0, 255];

/** A picture's pixels of one colour, as fractions of its size. */
export function pixelsOf(png: Buffer, colour: number[]): { x: number; y: number }[] {
  const { width, height, data } = PNG.sync.read(png);
  const found = [];
  for (let at = 0; at < width * height; at++)
    if (data[at * 4] === colour[0] && data[at * 4 + 1] === colour[1] && data[at * 4 + 2] === colour[2])
      found.push({ x: (at % width) / width, y: Math.floor(at / width) / height });
  return found;
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

export const isCheck = ({ questions }: ModelCall): boolean => 'yes' in questions.answer!.choices;

/** A model that really looks at its picture, and takes whatever is red for the target. */
export function seesRed(call: ModelCall): Extract<Answer, { picks: object }> {
  const red = pixelsOf(call.images[0]!, RED);
  if (isCheck(call)) {
    const ring = pixelsOf(call.images[0]!, MAGENTA);
    const [x, y] = [mean(ring.map((one) => one.x)), mean(ring.map((one) => one.y))];
    return { picks: { answer: red.some((one) => Math.hypot(one.x - x, one.y - y) < 0.003) ? 'yes' : 'no' } };
  }
  if (red.length === 0) return { picks: { answer: 'none' } };
  const [column, row] = [mean(red.map(({ x }) => x)) * 8, mean(red.map(({ y }) => y)) * 6].map(Math.floor);
  return { picks: { answer: `${'ABCDEFGH'[column!]}${row! + 1}` } };
}

export const CANVAS_PAGE = `<title>Map</title><body style="margin:0"><canvas id=map width=700 height=400></canvas>
<script>
  function draw(x, y, size = 14) {
    const context = map.getContext('2d');
    context.clearRect(0, 0, 700, 400);
    context.fillStyle = 'red';
    context.fillRect(x - size / 2, y - size / 2, size, size);
  }
  draw(523, 287);
  for (const type of ['click', 'dblclick']) addEventListener(type, ({ target, clientX, clientY }) => log([type, target.id, clientX, clientY]));
</script>`;

export const BUTTON_PAGE = `<title>Order</title><h1>Order</h1><p>Two lamps.</p>
<button id=back>Back</button>
<button id=send style="position:absolute;left:300px;top:200px;width:90px;height:32px;border:0;background:red">Submit</button>
<script>addEventListener('click', ({ target }) => log(target.id))</script>`;

export const SHOP_PAGE = `<title>Shop</title><h1>Plans</h1><p>The basic plan costs 7 euros.</p><p>We ship on Mondays.</p>
<p>Your api_key: sk-9f8e7d6c5b4a39281706</p>
<form><label>Note <input autocomplete=off value="my private note"></label><label>Password <input type=password autocomplete=one-time-code value="hunter2-hunter2"></label></form>
<button>Save</button><p style="margin-top:3000px"><button id=cancel>Cancel order</button>`;
export const SHOP_SECRETS = /sk-9f8e|hunter2|private note/;
