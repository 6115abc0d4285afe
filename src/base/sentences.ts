/** An initial, or a title or month that is written short. Its full stop ends no sentence. */
const ABBREVIATION = String.raw`(?:^|[^\p{L}\d'’])(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|Sen|Rep|Gov|Gen|Lt|Sgt|vs|e\.g|i\.e)\.`;
/** A full stop, and the links in brackets that may follow it: such a citation belongs to the sentence before it. */
const FULL_STOP = String.raw`[.!?।؟]["”’»)]{0,4}|[.!?] \((?:\[[^[\]]*\]\([^)]{0,2000}\)[, ]*)+\)`;
const GAP = new RegExp(
  String.raw`(?=\s)(?<=${FULL_STOP})(?<!${ABBREVIATION})\s+(?=["“«„]?[\p{Lu}\p{Lo}])|(?<=[。！？])(?![(（[」』”])`,
  'u',
);

/** The sentences of one line of prose, in any script. */
export const sentencesIn = (line: string): string[] => line.split(GAP);
