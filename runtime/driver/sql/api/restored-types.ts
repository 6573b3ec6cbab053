// A map reaches JavaScript as an object, and a time with no zone as a Date. From their values alone, they would come
// back as a struct with a null for each key of another row, and as an instant that the session's zone shifts.
import { hasCode } from '../../../shared/errors.js';
import {
  NULL_TYPE,
  simpleType,
  sqlOfType,
  TIMESTAMP,
  type DataType,
  type StructType,
} from '../../../shared/sql/values/data-type.js';
import { isUnknown, mergeTypes } from '../../../shared/sql/values/infer-type.js';
import { inEarlierOrder } from './column-order.js';

const ZONELESS = /^TIMESTAMP(_S|_MS|_NS)?$/;

/** `earlier` is the type that the same column, or part of one, had before it went through the RDD. */
export function withRestoredTypes(inferred: StructType, earlier: DataType): StructType {
  const earlierFields = earlier.kind === 'struct' ? earlier.fields : [];
  const fields = inferred.fields.map(({ name, type }) => {
    const before = earlierFields.find((field) => field.name === name);
    return { name, type: before ? restored(type, before.type) : type };
  });
  return { ...inferred, fields: inEarlierOrder(fields, earlierFields) };
}

function restored(inferred: DataType, earlier: DataType): DataType {
  if (inferred.kind === 'list' && earlier.kind === 'list') {
    return { ...inferred, item: restored(inferred.item, earlier.item) };
  }
  if (inferred.kind === 'struct' && earlier.kind === 'map') {
    const value = commonTypeOfFields(inferred);
    if (!value) return inferred;
    return isUnknown(value) ? earlier : { ...earlier, value: restored(value, earlier.value) };
  }
  if (inferred.kind === 'struct') return withRestoredTypes(inferred, earlier);
  const wasZoneless = sqlOfType(inferred) === TIMESTAMP && ZONELESS.test(sqlOfType(earlier));
  return wasZoneless ? simpleType('TIMESTAMP') : inferred;
}

/** Gives nothing if the fields have different types, and so cannot be the values of a map. */
function commonTypeOfFields({ fields }: StructType): DataType | undefined {
  try {
    return fields.reduce<DataType>((common, { type }) => mergeTypes(common, type), simpleType(NULL_TYPE));
  } catch (error) {
    if (hasCode(error, 'CANNOT_INFER_SCHEMA')) return undefined;
    throw error;
  }
}
