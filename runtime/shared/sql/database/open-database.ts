import { DuckDBInstance } from '@duckdb/node-api';
import { quoteText } from '../schema/quote.js';
import { CREATE_ZONE_MACROS, zoneNameOf } from './time-zones.js';

/** Queries may not fetch code, and Brazier needs only the extensions that are built in. */
const FIXED_OPTIONS = {
  threads: '1',
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  allow_community_extensions: 'false',
  max_expression_depth: '5000',
};

/** Opens a DuckDB in memory. The driver and all tasks must agree on the time zone. */
export async function openDatabase(timeZone: string, settings: Record<string, string>): Promise<DuckDBInstance> {
  const instance = await DuckDBInstance.create(':memory:', FIXED_OPTIONS);
  const connection = await instance.connect();
  try {
    const all = Object.entries({ TimeZone: zoneNameOf(timeZone), Calendar: 'gregorian', ...settings });
    const assignments = all.map(([name, value]) => `SET GLOBAL ${name} = ${quoteText(value)}`);
    await connection.run([...assignments, ...CREATE_ZONE_MACROS].join(';'));
    return instance;
  } finally {
    connection.closeSync();
  }
}
