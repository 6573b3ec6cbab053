import { JOIN_TYPES, MARK_COLUMN, type Join, type JoinKey, type JoinType } from '../operators/operator.js';
import { Projection, translateExpression, withOwnNames } from './expressions.js';
import { columnNode, conjunctsOf, nodesOf, type ExpressionNode, type JoinNode, type TableNode } from './syntax-tree.js';
import { INPUT_FUNCTION, Unsupported, type Scope, type Source, type Translation } from './translation.js';

const ALWAYS = { sql: 'true', columns: [], isVolatile: false };
const EQUALITIES = ['COMPARE_EQUAL', 'COMPARE_NOT_DISTINCT_FROM'];

export function translateJoin(node: JoinNode, translation: Translation): Source {
  const type = JOIN_TYPES.find((each) => each === node.join_type);
  if (!type || !['REGULAR', 'CROSS', 'ASOF'].includes(node.ref_type) || node.using_columns.length > 0) {
    throw new Unsupported(`a ${node.ref_type.toLowerCase()} join`);
  }
  const left = translation.from(node.left, translation);
  if (node.ref_type === 'CROSS' && isLateralCall(node.right)) return translateLateral(left, node.right, translation);
  const right = translation.from(node.right, translation);

  const sides = { left: new Projection(left, translation), right: new Projection(right, translation) };
  const conjuncts = node.condition ? conjunctsOf(node.condition) : [];
  // With `=`, a null on the right makes the mark null for every left row without a match, whatever its key.
  const hasKeys = type !== 'MARK' || conjuncts.every((each) => each.type === 'COMPARE_NOT_DISTINCT_FROM');
  const keys: JoinKey[] = [];
  const children = conjuncts.map((conjunct) => {
    const operands = hasKeys ? operandsOfEquality(conjunct, left.scope, right.scope) : undefined;
    if (!operands) return conjunct;
    const key = { left: sides.left.columnFor(operands[0]), right: sides.right.columnFor(operands[1]) };
    keys.push(key);
    return { ...conjunct, left: columnNode(key.left), right: columnNode(key.right) };
  });

  const scope = new Map([...left.scope, ...right.scope]);
  const conditionScope = withOwnNames(scope, keys.flatMap(Object.values));
  const rewritten = children.length === 1 ? children[0] : { ...node.condition!, children };
  const condition = node.condition ? translateExpression(rewritten, conditionScope, translation) : ALWAYS;
  const mark = type === 'MARK' ? translation.names.next('matches') : undefined;
  if (mark) scope.set(MARK_COLUMN, mark);
  const inputs = { left: sides.left.operator(), right: sides.right.operator() };
  const columns = [...columnsOfJoin(type, inputs), ...(mark ? [mark] : [])];
  const isAsOf = node.ref_type === 'ASOF';
  return { input: { kind: 'join', type, isAsOf, ...inputs, condition, keys, mark, columns }, scope };
}

function columnsOfJoin(type: JoinType, { left, right }: Pick<Join, 'left' | 'right'>): string[] {
  if (type === 'SEMI' || type === 'ANTI' || type === 'MARK') return left.columns;
  if (type === 'RIGHT_SEMI' || type === 'RIGHT_ANTI') return right.columns;
  return [...left.columns, ...right.columns];
}

/** Gives the left side's and the right side's operand, if the node is an equality between the two sides. */
function operandsOfEquality(node: ExpressionNode, left: Scope, right: Scope): ExpressionNode[] | undefined {
  if (!EQUALITIES.includes(node.type)) return undefined;
  const [first, second] = [node.left!, node.right!];
  if (readsOnly(first, left, right) && readsOnly(second, right, left)) return [first, second];
  if (readsOnly(second, left, right) && readsOnly(first, right, left)) return [second, first];
  return undefined;
}

function readsOnly(node: ExpressionNode, side: Scope, otherSide: Scope): boolean {
  const names = namesReadBy(node);
  return names.some((name) => side.has(name)) && !names.some((name) => otherSide.has(name));
}

function namesReadBy(tree: unknown): string[] {
  return nodesOf(tree).flatMap((node) => (node.class === 'COLUMN_REF' ? [node.column_names!.join('.')] : []));
}

function isLateralCall(node: TableNode): boolean {
  if (node.type !== 'TABLE_FUNCTION' || node.function!.function_name === INPUT_FUNCTION) return false;
  return namesReadBy(node.function).length > 0;
}

function translateLateral(left: Source, node: TableNode, translation: Translation): Source {
  const aliases = node.column_name_alias!;
  const made = aliases.map(() => translation.names.next(node.function!.function_name!));
  const call = translateExpression(node.function!, left.scope, translation);
  if (node.with_ordinality === 'WITH_ORDINALITY') call.sql += ' WITH ORDINALITY';
  return {
    input: { kind: 'lateral', input: left.input, call, made, columns: [...left.input.columns, ...made] },
    scope: new Map([...left.scope, ...aliases.map((alias, index) => [`${node.alias}.${alias}`, made[index]] as const)]),
  };
}
