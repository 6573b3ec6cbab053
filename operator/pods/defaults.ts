// Lays an application's spec over the chart's defaults.
import type { PodTemplate } from '../kubernetes/objects.js';
import type { ApplicationSpec } from '../resources/application.js';
import type { Role } from '../resources/names.js';
import type { PodOptions } from './options.js';
import { mainContainerOf } from './sizes.js';

type Fields = Record<string, unknown>;

/** In these lists, an item replaces the default that has the same value of the key. */
const KEYS_OF_LISTS: Record<string, string> = {
  env: 'name',
  volumes: 'name',
  imagePullSecrets: 'name',
  volumeMounts: 'mountPath',
};
const CONTAINER_LISTS = ['containers', 'initContainers'];
const JOINED_LISTS = ['tolerations', 'envFrom'];

export function withDefaults(spec: ApplicationSpec, options: PodOptions): ApplicationSpec {
  const templateOf = (role: Role) =>
    [...options[role], spec[role].template ?? {}]
      .map((template) => withNamedMainContainer(template, role))
      .reduce((merged, template) => mergeFields(merged, template));
  return {
    ...spec,
    sparkConf: { ...options.sparkConf, ...spec.sparkConf },
    driver: { ...spec.driver, template: templateOf('driver') },
    executor: { ...spec.executor, template: templateOf('executor') },
  };
}

/** Containers are merged by name, and a template may leave its main container unnamed. */
function withNamedMainContainer(template: PodTemplate, role: Role): PodTemplate {
  const containers = template.spec?.containers;
  if (!containers) return template;
  const main = mainContainerOf(containers, role);
  const named = containers.map((container) => (container === main ? { ...container, name: role } : container));
  return { ...template, spec: { ...template.spec, containers: named } };
}

function mergeFields(base: Fields, own: Fields): Fields {
  const merged = Object.entries(own).map(([field, value]) => [field, mergeValue(field, base[field], value)]);
  return { ...base, ...(Object.fromEntries(merged) as Fields) };
}

function mergeValue(field: string, base: unknown, own: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(own)) return mergeList(field, base, own);
  if (isObject(base) && isObject(own)) return mergeFields(base, own);
  return own;
}

function mergeList(field: string, base: Fields[], own: Fields[]): Fields[] {
  if (JOINED_LISTS.includes(field)) return [...base, ...own];
  const isContainers = CONTAINER_LISTS.includes(field);
  const key = isContainers ? 'name' : KEYS_OF_LISTS[field];
  if (key === undefined) return own;
  const kept = base.filter((item) => !own.some((other) => other[key] === item[key]));
  if (!isContainers) return [...kept, ...own];
  return [...kept, ...own.map((item) => mergeFields(base.find(({ name }) => name === item.name) ?? {}, item))];
}

function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
