import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { APPLICATIONS } from '../../operator/resources/kinds.js';
import type { Metadata } from '../../operator/kubernetes/objects.js';
import type { ApplicationSpecInput } from '../../operator/resources/application.js';
import { BrazierError, messageOf } from '../../runtime/shared/errors.js';

export interface ApplicationDraft {
  metadata: Metadata;
  spec: ApplicationSpecInput;
}

const section = z.looseObject({}).optional();

/** This checks only the parts that `submit` edits. The API server checks the rest. */
const manifest = z.strictObject({
  apiVersion: z.literal(APPLICATIONS.apiVersion).optional(),
  kind: z.literal(APPLICATIONS.kind).optional(),
  metadata: z
    .object({
      name: z.string().optional(),
      generateName: z.string().optional(),
      namespace: z.string().optional(),
      labels: section,
      annotations: section,
    })
    .nullish(),
  spec: z
    .looseObject({
      env: z.array(z.looseObject({})).optional(),
      sparkConf: section,
      driver: section,
      executor: section,
      dynamicAllocation: section,
    })
    .nullish(),
  status: z.unknown().optional(),
});

export function readBaseManifest(file: string): ApplicationDraft {
  try {
    // YAML 1.1 is what kubectl reads, merge keys included.
    const documents = parseAllDocuments(readFileSync(file, 'utf8'), { version: '1.1', customTags: withoutTimes });
    const [mistake] = documents.flatMap(({ errors }) => errors);
    if (mistake) throw mistake;
    const objects = documents.map((document) => document.toJS() as unknown).filter((object) => object !== null);
    if (objects.length !== 1) throw new Error(`It holds ${objects.length} objects, where one is needed.`);
    const { data, error } = manifest.safeParse(objects[0]);
    if (error) throw new Error(z.prettifyError(error));
    return { metadata: data.metadata ?? {}, spec: data.spec ?? {} } as ApplicationDraft;
  } catch (error) {
    throw new BrazierError('INVALID_MANIFEST', `${file} cannot be read as a BrazierApplication.\n${messageOf(error)}`);
  }
}

/** To kubectl, `2025-01-31` and `12:30` are text. */
function withoutTimes<Tag>(tags: Tag[]): Tag[] {
  return tags.filter((tag) => {
    const { tag: name, format } = tag as { tag?: string; format?: string };
    return !name?.endsWith(':timestamp') && format !== 'TIME';
  });
}
