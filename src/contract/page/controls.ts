/** A control of a page, as a query in words finds it. It holds no field's value. */
export interface Control {
  ref: string;
  role: string;
  name: string;
  /** An input's type, such as `email`, or else the element's tag. */
  type: string;
  /** Such as `checked` and `disabled`. */
  states: string[];
  isInView: boolean;
  /** The text around it: that of its row or card, if others share its name. */
  text: string;
  /** The last heading before it. */
  heading: string;
  /** The roles and names of the landmarks that hold it, outermost first. */
  landmarks: string[];
  /** Words from its markup, such as its placeholder, id and icon. No model is sent them. */
  hints: string;
  /** Where a link leads, with secrets redacted. No model is sent it. */
  href?: string;
}
