// Which numbers a field or the address may hold. A range has the form of a solver's Parameter,
// and may have a `brief` way to write its bounds.

const whole = (minimum, maximum) => ({ type: "int", minimum, maximum });

/** The ranges of the numbers that all solvers share. */
export const sharedRanges = ({ cues }) => ({
  size: whole(Math.min(Math.max(2, cues.length + 1), 32), 32),
  seed: { ...whole(0, 2n ** 64n - 1n), brief: "0 to 2⁶⁴ − 1" },
  temperature: { type: "float", minimum: 0, maximum: 10 },
  alternatives: whole(1, 20),
  sense: { ...whole(1, 2 ** 31 - 1), brief: "1 or more" },
});

/** Return the number that a text holds, exactly however long it is, or else undefined. */
export function numberIn(text, { type, minimum = -Infinity, maximum = Infinity }) {
  const number = /^\d+$/.test(text) ? BigInt(text) : Number(text.trim() || NaN);
  const isOfType =
    typeof number === "bigint" || (type === "int" ? Number.isSafeInteger : Number.isFinite)(number);
  return isOfType && number >= minimum && number <= maximum ? number : undefined;
}

export function bounds({ minimum, maximum }) {
  const [least, most] = [minimum, maximum].map((end) =>
    end?.toLocaleString("en", { maximumFractionDigits: 9 }),
  );
  if (least && most) return `${least} to ${most}`;
  return least ? `${least} or more` : most ? `${most} or less` : "";
}

export function refusal(name, text, range) {
  const kind = range.type === "int" ? "a whole number" : "a number";
  return `${name} must be ${[kind, bounds(range)].filter(Boolean).join(", ")}${text && `, not ${text}`}.`;
}

/** Return an Error like the server's for the first number of the address that is out of its range. */
export function rangeError(state) {
  for (const [field, range] of Object.entries(sharedRanges(state))) {
    if (state[field] && numberIn(state[field], range) === undefined) {
      return {
        code: "INVALID_ARGUMENT",
        field,
        message: refusal(`The address's ${field}`, state[field], range),
      };
    }
  }
}
