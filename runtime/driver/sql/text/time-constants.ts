// DuckDB drops the minutes of `UTC+05:30` when it casts text to a time. A constant may be cast with no CAST in sight,
// and may as well be meant as text, so it is refused rather than rewritten.
import { BrazierError } from '../../../shared/errors.js';
import { descendantsOf, type ParsedSql, type SyntaxNode } from './syntax-tree.js';

const TIME_WITH_UTC_OFFSET = /^\s*\d+-\d\d?-\d\d?[ T][\d:.]+ +UTC(?<offset>[+-]\d\d?:?(?<minutes>\d\d)(?::\d\d)?)\s*$/;
const TEXT_TYPE = /^(varchar|text|string)$/i;

export function refuseMisreadTimes({ root }: ParsedSql): void {
  const castToText = new Set<SyntaxNode | undefined>();
  for (const node of descendantsOf(root)) {
    if (node.class === 'CAST' && TEXT_TYPE.test(node.type_expr?.type_name ?? '')) castToText.add(node.child);
    const text = node.literal?.text ?? '';
    const { offset, minutes } = TIME_WITH_UTC_OFFSET.exec(text)?.groups ?? {};
    if (offset === undefined || minutes === '00' || castToText.has(node)) continue;
    const advice = `Write GMT${offset}. If it is meant as text, add ::VARCHAR.`;
    throw new BrazierError('SQL_ERROR', `As a time, '${text}' would lose the minutes of UTC${offset}. ${advice}`);
  }
}
