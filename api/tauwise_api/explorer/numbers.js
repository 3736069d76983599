// Numbers as people type them, and as the page prints them.

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const IN_THOUSANDS = /^[1-9]\d{0,2}([.,]\d{3})+$/;

/**
 * Gives `{value}`, which is undefined for a blank, or `{doubt}`: the end of a sentence that starts
 * with the field's label. The `unit` is "count", "share" or none.
 */
export function readNumber(typed, unit) {
  let text = typed.replace(/\s/g, "").replace("−", "-");
  if (text === "") return {};
  const isPercent = unit === "share" && text.includes("%");
  if (isPercent) text = text.replace(/^%|%$/, "");
  if (IN_THOUSANDS.test(text)) {
    const whole = text.replace(/[.,]/g, "");
    if (unit === "count") return { value: Number(whole) };
    if (/^\d+,\d+$/.test(text)) {
      return { doubt: `could be ${whole} or ${Number(text.replace(",", "."))}. Type the one you mean` };
    }
  }
  text = text.replace(",", ".");
  if (!NUMBER.test(text) || !Number.isFinite(Number(text))) {
    return { doubt: `should be a number${unit === "share" ? ", such as 0.05 or 5%" : ""}` };
  }
  return { value: isPercent ? Number((text / 100).toPrecision(15)) : Number(text) };
}

/** With a true minus sign, and none before a zero. */
export const signed = (text) => text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");

export const count = (value) => Number(value).toLocaleString("en");
// Where the positive class is rare, a false-positive rate of 0.03% is far from none.
const isTiny = (share) => share >= 1e-5 && share < 5e-4;
export const percent = (share) => `${isTiny(share) ? (100 * share).toPrecision(1) : (100 * share).toFixed(1)}%`;
export const figure = (value, digits = 3) => signed(String(Number(value.toPrecision(digits))));

/**
 * How to print the numbers that place a cut, given the two classes' `scores`.
 *
 * Three digits will not do: under a strong penalty the scores lie within 0.001 of each other, far
 * from 0. A score is printed to a hundredth of their spread, as the server's `printed_threshold`
 * does. A weight or τ moves the scores by about its relative change, and gets as many digits.
 */
export function printersFor({ minority, majority }) {
  const wanted = Math.ceil(2 - Math.log10(Math.min(minority.std, majority.std)));
  const decimals = Math.min(Math.max(wanted, 0), 16);
  return {
    score: (value) => signed(value.toFixed(decimals)),
    ratio: (value) => figure(value, Math.max(decimals + 1, 3)),
  };
}
