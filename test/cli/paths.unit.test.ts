import { expect, test } from 'vitest';
import { withAbsolutePaths } from '../../src/client/paths.ts';

const fields = [{ field: 'path' }, { field: 'list', hasCommas: true }];

test.for([
  [
    { path: 'a/../b.txt', other: 'c' },
    { path: '/from/b.txt', other: 'c' },
  ],
  [{ path: ['out/', '/whole'] }, { path: ['/from/out/', '/whole'] }],
  [
    { path: 'a,b', list: ['a,b', 'c'] },
    { path: '/from/a,b', list: ['/from/a', '/from/b', '/from/c'] },
  ],
  [{ path: '-' }, { path: '/from/-' }],
  [{ path: [7, ''] }, { path: [7, ''] }],
])('%j becomes %j', ([given, wanted]) => {
  expect(withAbsolutePaths(given!, fields, '/from')).toEqual(wanted);
});

test('a caller that has streams keeps its dash', () => {
  expect(withAbsolutePaths({ path: ['-', 'a'] }, fields, '/from', { keepsDash: true })).toEqual({
    path: ['-', '/from/a'],
  });
});
