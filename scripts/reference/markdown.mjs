// Renders TypeDoc's model of one module as one Markdown page. TypeDoc's Markdown plugin gives each parameter a heading
// of its own, which makes the page several times as long.
import { Comment, ReflectionKind } from 'typedoc';

const { Class, Interface, TypeAlias, Constructor } = ReflectionKind;

/** `name` is what users import, such as `brazier/sql`. */
export function pageOf(name, module) {
  const byName = module.children.toSorted((a, b) => a.name.localeCompare(b.name, 'en'));
  const withMethods = byName.filter((each) => each.kindOf([Class, Interface]) && hasMethods(each));
  // The largest classes are the ones that most readers come for.
  withMethods.sort((a, b) => b.children.length - a.children.length);
  const types = byName.filter((each) => each.kindOf([Class, Interface, TypeAlias]) && !hasMethods(each));
  const values = byName.filter((each) => !each.kindOf([Class, Interface, TypeAlias]));
  return paragraphs(
    `# Reference: \`${name}\``,
    '<!-- Generated from the doc comments by `npm run generate`. -->',
    'The tests run every example, with `sc` as a SparkContext on `local[2]` and `spark` as a SparkSession on it.',
    [...withMethods.map((each) => each.name), 'Functions and constants', 'Types'].map(linkToHeading).join(' · '),
    ...withMethods.map(classSection),
    '## Functions and constants',
    ...values.map((each) => entry(each.name, each)),
    '## Types',
    'Some of these are not exported. They are here because a public method takes or returns them.',
    ...types.map(typeSection),
  );
}

function classSection(declaration) {
  const members = declaration.children.filter((member) => !isImplicit(member));
  const headingOf = (member) => `${declaration.name}.${member.name}`;
  return paragraphs(
    `## ${declaration.name}`,
    descriptionOf(declaration),
    ...examplesOf(declaration).map(codeBlock),
    members.map((member) => `[\`${member.name}\`](#${anchorOf(headingOf(member))})`).join(', '),
    ...members.map((member) => entry(headingOf(member), member)),
  );
}

function typeSection(declaration) {
  const fields = (declaration.children ?? []).filter((member) => !isImplicit(member));
  const items = fields.map((field) => `- \`${signaturesOf(field)[0]}\` ${descriptionOf(field).replaceAll('\n', ' ')}`);
  return paragraphs(
    `### ${declaration.name}`,
    declaration.type && codeBlock(`type ${declaration.name}${typeParametersOf(declaration)} = ${declaration.type}`),
    descriptionOf(declaration),
    ...(declaration.indexSignatures ?? []).map(({ parameters, type }) =>
      codeBlock(`{ [${fieldOf(parameters[0])}]: ${type} }`),
    ),
    items.join('\n'),
    ...examplesOf(declaration).map(codeBlock),
  );
}

function entry(heading, declaration) {
  if (declaration.isReference()) {
    return paragraphs(`### ${heading}`, `This is the same as \`${declaration.getTargetReflectionDeep().name}\`.`);
  }
  return paragraphs(
    `### ${heading.replace(/[[\]]/g, '\\$&')}`,
    codeBlock(signaturesOf(declaration).join('\n')),
    descriptionOf(declaration),
    ...examplesOf(declaration).map(codeBlock),
  );
}

function hasMethods(declaration) {
  const members = declaration.kindOf([Class, Interface]) ? (declaration.children ?? []) : [];
  return members.some((member) => member.signatures && !isImplicit(member));
}

/** Tells whether a member is a constructor that takes nothing and says nothing, as one that was never written does. */
function isImplicit(member) {
  return member.kindOf(Constructor) && !member.signatures[0].parameters?.length && descriptionOf(member) === '';
}

function signaturesOf(declaration) {
  const { name, flags, signatures = declaration.type?.declaration?.signatures } = declaration;
  const prefix = flags.isStatic ? 'static ' : '';
  if (!signatures) return [`${prefix}${fieldOf(declaration)}`];
  return signatures.map((signature) => {
    const parameters = (signature.parameters ?? []).map(fieldOf).join(', ');
    if (declaration.kindOf(Constructor)) return `new ${declaration.parent.name}(${parameters})`;
    return `${prefix}${name}${typeParametersOf(signature)}(${parameters}): ${signature.type}`;
  });
}

/** Formats a property or a parameter, such as `numPartitions?: number`. */
function fieldOf(field) {
  const { flags, type = field.getSignature.type } = field;
  const name = field.name === '__namedParameters' ? 'options' : field.name;
  const isOptional = flags.isOptional || (field.kindOf(ReflectionKind.Parameter) && field.defaultValue !== undefined);
  return `${flags.isRest ? '...' : ''}${name}${isOptional ? '?' : ''}: ${type}`;
}

function typeParametersOf({ typeParameters }) {
  return typeParameters?.length ? `<${typeParameters.map(({ name }) => name).join(', ')}>` : '';
}

/** A comment may be on the declaration, on its getter or on any of its overloads. */
function commentsOf(declaration) {
  const signatures = declaration.signatures ?? declaration.type?.declaration?.signatures ?? [];
  return [declaration, declaration.getSignature, ...signatures].flatMap((part) => part?.comment ?? []);
}

export function descriptionOf(declaration) {
  const summaries = commentsOf(declaration).map(({ summary }) => Comment.combineDisplayParts(summary));
  return paragraphs(...new Set(summaries));
}

export function examplesOf(declaration) {
  const tags = commentsOf(declaration).flatMap((comment) => comment.getTags('@example'));
  const blocks = tags.map(({ content }) => Comment.combineDisplayParts(content));
  return [...new Set(blocks.map((block) => block.replace(/^```.*\n|\n```$/g, '')))];
}

const paragraphs = (...parts) => parts.filter(Boolean).join('\n\n');
const codeBlock = (code) => `\`\`\`ts\n${code}\n\`\`\``;
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const linkToHeading = (heading) => `[${heading}](#${anchorOf(heading)})`;
