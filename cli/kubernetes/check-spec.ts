import { z } from 'zod';
import { applicationSpec, DERIVED_SETTINGS, type ApplicationSpecInput } from '../../operator/resources/application.js';
import { BrazierError } from '../../runtime/shared/errors.js';

/** Finds wrong values with no cluster. Unknown fields are left to the API server, whose CRD may be newer. */
export function checkSpec(spec: ApplicationSpecInput): void {
  const { error } = applicationSpec.safeParse(spec);
  if (error) throw new BrazierError('INVALID_MANIFEST', `The spec is not valid.\n${z.prettifyError(error)}`);
  for (const [name, setter] of Object.entries(DERIVED_SETTINGS)) {
    if (spec.sparkConf?.[name] !== undefined) throw new BrazierError('INVALID_SETTING', `${name} is set by ${setter}.`);
  }
}
