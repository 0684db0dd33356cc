const PRINTABLE_ASCII = /^[ -~]*$/;

/** Remove case and diacritics, for matching typed text. */
export function foldText(text: string): string {
  if (PRINTABLE_ASCII.test(text)) return text.toLowerCase();
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
