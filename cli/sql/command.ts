import { Option, type Command } from 'commander';
import { addLaunchOptions, repeatable, wholeNumber } from '../command/launch-options.js';
import type { SqlOptions } from './sql.js';

export function addSqlCommand(brazier: Command): void {
  addLaunchOptions(brazier.command('sql'))
    .description("run SQL and print its result; a quoted path is a table, as in FROM 'orders.parquet'")
    .argument('[query]', 'statements, a .sql file, or the path of data to show (default: standard input)')
    .option('-f, --file <file>', 'a file of statements')
    .addOption(new Option('--format <format>', 'how to print rows').choices(['table', 'csv', 'json']).default('table'))
    .option('--max-rows <count>', 'the most rows to print (default: 100 in a table, and otherwise all)', wholeNumber)
    .addOption(repeatable('--param <name=value>', 'the text that $name stands for'))
    .option('--no-escape-formulas', "in CSV, put no ' before text that a spreadsheet would run")
    .action(async (query: string | undefined, options: SqlOptions) => {
      const { sql } = await import('./sql.js');
      await sql(query, options);
    });
}
