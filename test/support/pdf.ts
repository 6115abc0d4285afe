/** A PDF whose pages have these drawing commands. */
export function pdf(pages: string[], trailer = '', font = '/Subtype/Type1/BaseFont/Helvetica'): string {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${3 + 2 * at} 0 R`).join(' ')}]>>`,
    ...pages.flatMap((commands, at) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents ${4 + 2 * at} 0 R/Resources<</Font<</F<</Type/Font${font}>>>>>>>>`,
      `<</Length ${commands.length}>>stream\n${commands}\nendstream`,
    ]),
  ];
  return `%PDF-1.4\n${objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('')}trailer\n<</Root 1 0 R${trailer}>>\n%%EOF`;
}
