/** The small DOM that ships with Readability, on which Firefox runs it. */
declare module '@mozilla/readability/JSDOMParser.js' {
  export default class JSDOMParser {
    parse(xhtml: string): Document;
  }
}
