const HIDDEN = '********';

const SECRET_NAME = /secret|password|passwd|token|credential|signature|(access|api|private)[._-]?key/i;
// Neither pattern crosses a quote, a backslash or a tag, so both are safe on JSON and on HTML.
const URL_PASSWORD = /(:\/\/[^\s:/"\\<]{0,256}:)[^\s/"\\<]{1,1024}@/g;
const URL_PARAMETER = /([?&](?:amp;)?([\w.-]{1,64})=)[^\s&"\\<]+/g;

/** Hides the passwords and secret parameters of the URLs within any text. */
export function hideSecrets(text: string): string {
  return text
    .replace(URL_PASSWORD, `$1${HIDDEN}@`)
    .replace(URL_PARAMETER, (whole, start: string, name: string) => (SECRET_NAME.test(name) ? start + HIDDEN : whole));
}

/** A setting is one value, so its password ends at its last `@`, however badly that was escaped. */
export function hideSetting(name: string, value: string): string {
  if (SECRET_NAME.test(name)) return HIDDEN;
  return hideSecrets(value.replace(/(:\/\/[^:/]*:).*@/s, `$1${HIDDEN}@`));
}
