import type { DuckDBConnection } from '@duckdb/node-api';
import type { Settings } from '../../../../shared/settings/settings.js';
import type { Row } from '../../../../shared/sql/schema/field.js';
import type { Call, Engine } from '../../../engine/engine.js';
import type { Query } from '../../query/query.js';

/** File tables need these parts of their session's QueryEngine. */
export interface FileContext {
  readonly rddEngine: Engine;
  readonly settings: Settings;
  withConnection<T>(use: (connection: DuckDBConnection) => Promise<T>): Promise<T>;
  collect(query: Query, call: Call): Promise<Row[]>;
}
