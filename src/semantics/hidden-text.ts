// Characters that a model reads and a person does not see.

/** Where an invisible character has a legitimate use. */
const LEGITIMATE = [
  // The flags of England, Scotland and Wales.
  /\u{1f3f4}[\u{e0061}-\u{e007a}]{2}[\u{e0030}-\u{e0039}\u{e0061}-\u{e007a}]{1,4}\u{e007f}/gu,
  // A joiner between emoji, and one selector after a symbol or an ideograph.
  /(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d(?=\p{Extended_Pictographic})/gu,
  /(?<=[^\p{ASCII}\p{Default_Ignorable_Code_Point}])\p{Variation_Selector}|(?<=[\d#*])\ufe0f/gu,
  // Persian, Indic, Thai, Khmer and Mongolian spelling, and line-break hints in East Asian text.
  /(?<=[^\p{ASCII}\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{Default_Ignorable_Code_Point}])[\u200b-\u200d\u180e\u2060]/gu,
  // A soft hyphen in a word, and the mark that some editors put at the start of a file.
  /(?<=\p{L})\u00ad(?=\p{L})|^\ufeff/gu,
];
const ANY_LEGITIMATE = new RegExp(LEGITIMATE.map(({ source }) => source).join('|'), 'gu');
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
/** Marks, embeddings and isolates, which mixed-direction text needs. The two overrides are not among them. */
const DIRECTION = /[\u200e\u200f\u061c\u202a-\u202c\u2066-\u2069]/g;
/** Translation libraries put these around every value that they fill in. */
const ISOLATED = /\u2068([^\u2068\u2069]*)\u2069/g;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}|(?![\t\n\r])\p{Cc}/gu;

export interface HiddenText {
  /** Such as U+200B, each once. */
  codes: string[];
  count: number;
  /** What tag characters spell. */
  spelled: string;
}

export function hiddenText(text: string): HiddenText | undefined {
  const plain = text.replace(ISOLATED, '$1').replace(ANY_LEGITIMATE, '');
  const found = (RIGHT_TO_LEFT.test(text) ? plain.replace(DIRECTION, '') : plain).match(INVISIBLE) ?? [];
  if (!found.length) return undefined;
  const points = found.map((char) => char.codePointAt(0) as number);
  return {
    codes: [...new Set(points)].map((point) => `U+${point.toString(16).toUpperCase().padStart(4, '0')}`),
    count: points.length,
    spelled: points
      .map((point) => (point >= 0xe0020 && point < 0xe007f ? String.fromCharCode(point - 0xe0000) : ''))
      .join(''),
  };
}

/** The text as a model takes it, without what is there to get it past a filter. */
export const visibleText = (text: string): string => text.normalize('NFKC').replace(INVISIBLE, '');
