const HIDDEN = '********';

const SECRET_NAME = /secret|password|passwd|token|credential|signature|(access|api|private)[._-]?key/i;
// No pattern crosses a tag or the quote that ends a string, so all are safe on JSON and on HTML.
// A password runs to the last `@`, since people leave `/`, `#` and `@` in it unescaped. In JSON it may hold `\"`.
// A port with an `@` in the path after it looks the same as a password such as `123/abc`, and so is hidden too.
const URL_PASSWORD = /(:\/\/[^\s:/"\\<[]{0,256}:)(?:[^\s"\\<]|\\[^\snrt<]){1,1024}@/g;
const URL_PARAMETER = /([?&](?:amp;)?([\w.-]{1,64})=)[^\s&"\\<]+/g;

/** Hides the passwords and secret parameters of the URLs within any text. */
export function hideSecrets(text: string): string {
  return text
    .replace(URL_PASSWORD, `$1${HIDDEN}@`)
    .replace(URL_PARAMETER, (whole, start: string, name: string) => (SECRET_NAME.test(name) ? start + HIDDEN : whole));
}

/** Hides a setting's secrets. A password in its URL ends at the last `@`, however badly it was escaped. */
export function hideSetting(name: string, value: string): string {
  if (SECRET_NAME.test(name)) return HIDDEN;
  return hideSecrets(value.replace(/(:\/\/[^:/]*:).*@/s, `$1${HIDDEN}@`));
}

/** Hides the secrets among a program's arguments, such as those of `--token=abc` and `--password abc`. */
export function hideArguments(words: string[]): string[] {
  return words.map((word, index) => {
    const previous = words[index - 1] ?? '';
    if (/^-[\w.-]+$/.test(previous) && SECRET_NAME.test(previous) && !word.startsWith('--')) return HIDDEN;
    const [, name = '', value = word] = /^([\w.-]+=)(.*)$/s.exec(word) ?? [];
    return name + hideSetting(name, value);
  });
}
