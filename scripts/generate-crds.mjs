// Writes the CRDs, the chart's copy of them and their reference from the schemas in operator/resources/.
import { stringify } from 'yaml';
import { z } from 'zod';
import { APPLICATIONS, GROUP, SCHEDULED_APPLICATIONS, VERSION } from '../dist/operator/resources/kinds.js';
import { applicationSpec, applicationStatus, PROGRAM_FIELDS } from '../dist/operator/resources/application.js';
import { MAX_APPLICATION_NAME, MAX_SCHEDULE_NAME } from '../dist/operator/resources/names.js';
import {
  scheduledApplicationSpec,
  scheduledApplicationStatus,
} from '../dist/operator/resources/scheduled-application.js';
import { emit } from './generated.mjs';

const column = (name, jsonPath, type = 'string') => ({ name, type, jsonPath });
const AGE = column('Age', '.metadata.creationTimestamp', 'date');

const immutabilityRule = (field) => ({
  rule: `has(self.${field}) ? has(oldSelf.${field}) && self.${field} == oldSelf.${field} : !has(oldSelf.${field})`,
  message: `${field} cannot change: delete the application and create it again`,
});

const RESOURCES = [
  {
    ...APPLICATIONS,
    shortName: 'bapp',
    maxName: MAX_APPLICATION_NAME,
    spec: applicationSpec,
    status: applicationStatus,
    transitions: PROGRAM_FIELDS.map(immutabilityRule),
    columns: [
      column('Phase', '.status.phase'),
      column('Reason', '.status.reason'),
      column('Executors', '.status.executors', 'integer'),
      column('Progress', '.status.progress'),
      AGE,
    ],
  },
  {
    ...SCHEDULED_APPLICATIONS,
    shortName: 'sbapp',
    maxName: MAX_SCHEDULE_NAME,
    spec: scheduledApplicationSpec,
    status: scheduledApplicationStatus,
    columns: [
      column('Schedule', '.spec.schedule'),
      column('Zone', '.spec.timeZone'),
      column('Active', '.status.active', 'integer'),
      column('Last run', '.status.lastRun', 'date'),
      column('Next run', '.status.nextRun'),
      AGE,
    ],
  },
];

const schemaOf = (schema) => z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input', unrepresentable: 'any' });

function definitionOf({ kind, plural, shortName, maxName, spec, status, transitions, columns }) {
  const specSchema = schemaOf(spec);
  if (transitions) specSchema['x-kubernetes-validations'] = [...specSchema['x-kubernetes-validations'], ...transitions];
  const metadata = { type: 'object', properties: { name: { type: 'string', maxLength: maxName } } };
  const openAPIV3Schema = {
    type: 'object',
    required: ['spec'],
    properties: { metadata, spec: specSchema, status: schemaOf(status) },
  };
  const version = { name: VERSION, served: true, storage: true, subresources: { status: {} } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind, plural, singular: kind.toLowerCase(), shortNames: [shortName], categories: ['brazier'] },
      versions: [{ ...version, additionalPrinterColumns: columns, schema: { openAPIV3Schema } }],
    },
  };
}

function rowsOf({ properties = {}, required = [] }, prefix) {
  return Object.entries(properties).flatMap(([name, field]) => {
    const type = field.enum?.map((value) => `\`${value}\``).join(', ') ?? field.type ?? 'quantity';
    const hasDefault = field.default !== undefined && field.type !== 'object';
    const withoutDefault = required.includes(name) ? 'required' : '';
    const fallback = hasDefault ? `\`${field.default}\`` : withoutDefault;
    const row = `| \`${prefix}${name}\` | ${type} | ${fallback} | ${field.description ?? ''} |`;
    // A schedule's template is the spec that is listed above it.
    if (`${prefix}${name}` === 'spec.template') return [row];
    return [row, ...rowsOf(field.items ?? field, `${prefix}${name}${field.items ? '[]' : ''}.`)];
  });
}

function referenceOf({ kind, shortName, maxName, spec, status }) {
  const table = (schema, prefix) =>
    ['| Field | Type | Default | Meaning |', '|---|---|---|---|', ...rowsOf(schemaOf(schema), prefix)].join('\n');
  const summary = `\`apiVersion: ${GROUP}/${VERSION}\`, or \`${shortName}\` for short. A name has at most ${maxName} characters.`;
  return [`## ${kind}`, summary, table(spec, 'spec.'), table(status, 'status.')].join('\n\n');
}

const NOTICE = 'Generated from operator/resources/ by `npm run generate`.';
for (const resource of RESOURCES) {
  const text = `# ${NOTICE}\n${stringify(definitionOf(resource), { aliasDuplicateObjects: false })}`;
  for (const folder of ['crds', 'helm/brazier/crds']) await emit(`${folder}/${resource.plural}.yaml`, text);
}
await emit(
  'docs/crd-reference.md',
  ['# CRD reference', `<!-- ${NOTICE} -->`, ...RESOURCES.map(referenceOf)].join('\n\n'),
);
