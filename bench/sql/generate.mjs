// Writes eight Parquet tables with the columns and value ranges of TPC-H's schema. It is not TPC's generator.
// Arguments: FOLDER SCALE SEED
import { mkdirSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';

const folder = process.argv[2];
const [scale, seed] = process.argv.slice(3).map(Number);
const [suppliers, customers, parts, orders] = [1e4, 15e4, 2e5, 15e5].map((count) => Math.round(count * scale));

const PLAIN_WORDS = `boxes, crates, late, early, special, requests, pending, signed, checked, fragile, bulk, spare,
  return, sealed, heavy, light, priced, noted, urgent, usual, stacked, counted, labelled, weighed`;
const COLOURS = `almond, azure, beige, black, blue, brown, coral, cream, cyan, forest, green, grey, ivory, khaki,
  lemon, lime, linen, maroon, mint, navy, olive, orange, peach, pink, plum, red, rose, salmon, sky, snow, steel, tan,
  violet, wheat, white, yellow`;
const NATIONS = `ALGERIA, ARGENTINA, BRAZIL, CANADA, EGYPT, ETHIOPIA, FRANCE, GERMANY, INDIA, INDONESIA, IRAN, IRAQ,
  JAPAN, JORDAN, KENYA, MOROCCO, MOZAMBIQUE, PERU, CHINA, ROMANIA, SAUDI ARABIA, VIETNAM, RUSSIA, UNITED KINGDOM,
  UNITED STATES`;

// Each of the functions below gives a SQL expression.

/** Every random expression has a salt of its own, so that no two columns are correlated. */
let lastSalt = 0;

function nextSalt() {
  lastSalt++;
  return lastSalt;
}

/** Gives a random integer that depends only on `key` and the seed. */
function between(low, high, key = 'i') {
  return `(${low} + hash(${key} * 1009 + ${nextSalt()} + ${seed} * 1000000007) % ${high - low + 1})::bigint`;
}

const itemsOf = (text) => text.split(/,\s*/);
const list = (text) => `[${itemsOf(text).map((item) => `'${item}'`)}]`;
const oneOf = (text) => `${list(text)}[${between(1, itemsOf(text).length)}]`;
const words = (text, count) => `concat_ws(' ', ${Array.from({ length: count }, () => oneOf(text))})`;
const money = (lowCents, highCents) => `(${between(lowCents, highCents)} / 100)::decimal(15,2)`;
const rows = (count) => `range(1, ${count + 1}) t(i)`;
const address = () => `left(md5((i + ${nextSalt()}000000000)::text), ${between(10, 32)}::int)`;
const priceOf = (part) => `((90000 + ${part} // 10 % 20001 + 100 * (${part} % 1000)) / 100)::decimal(15,2)`;

function phone(nation) {
  return `concat_ws('-', ${nation} + 10, ${between(100, 999)}, ${between(100, 999)}, ${between(1000, 9999)})`;
}

/** Each part has four suppliers. */
function supplierOf(part, nth) {
  return `(${part} + ${nth} * (${suppliers} // 4 + (${part} - 1) // ${suppliers})) % ${suppliers} + 1`;
}

// An order and its lines must agree on these, so each is made once.
const orderDate = `date '1992-01-01' + ${between(0, 2405, 'orderkey')}::int`;
const linesOfOrder = between(1, 7, 'orderkey');

const tables = {
  region: `select
      (i - 1)::int r_regionkey,
      ${list('AFRICA, AMERICA, ASIA, EUROPE, MIDDLE EAST')}[i] r_name,
      ${words(PLAIN_WORDS, 8)} r_comment
    from ${rows(5)}`,
  nation: `select
      (i - 1)::int n_nationkey,
      ${list(NATIONS)}[i] n_name,
      [0,1,1,1,4,0,3,3,2,2,4,4,2,4,0,0,0,1,2,3,4,2,3,3,1][i] n_regionkey,
      ${words(PLAIN_WORDS, 8)} n_comment
    from ${rows(25)}`,
  supplier: `select
      i s_suppkey,
      format('Supplier#{:09d}', i) s_name,
      ${address()} s_address,
      ${between(0, 24)}::int s_nationkey,
      ${phone('s_nationkey')} s_phone,
      ${money(-99999, 999999)} s_acctbal,
      ${words(PLAIN_WORDS, 8)} || if(${between(1, 2000)} = 1, ' Customer Complaints', '') s_comment
    from ${rows(suppliers)}`,
  customer: `select
      i c_custkey,
      format('Customer#{:09d}', i) c_name,
      ${address()} c_address,
      ${between(0, 24)}::int c_nationkey,
      ${phone('c_nationkey')} c_phone,
      ${money(-99999, 999999)} c_acctbal,
      ${oneOf('AUTOMOBILE, BUILDING, FURNITURE, MACHINERY, HOUSEHOLD')} c_mktsegment,
      ${words(PLAIN_WORDS, 10)} c_comment
    from ${rows(customers)}`,
  part: `select
      i p_partkey,
      ${words(COLOURS, 5)} p_name,
      'Manufacturer#' || ${between(1, 5)} p_mfgr,
      'Brand#' || p_mfgr[-1] || ${between(1, 5)} p_brand,
      concat_ws(' ',
        ${oneOf('STANDARD, SMALL, MEDIUM, LARGE, ECONOMY, PROMO')},
        ${oneOf('ANODIZED, BURNISHED, PLATED, POLISHED, BRUSHED')},
        ${oneOf('TIN, NICKEL, BRASS, STEEL, COPPER')}) p_type,
      ${between(1, 50)}::int p_size,
      ${oneOf('SM, LG, MED, JUMBO, WRAP')} || ' ' || ${oneOf('CASE, BOX, BAG, JAR, PKG, PACK, CAN, DRUM')} p_container,
      ${priceOf('i')} p_retailprice,
      ${words(PLAIN_WORDS, 2)} p_comment
    from ${rows(parts)}`,
  partsupp: `select
      (i + 3) // 4 ps_partkey,
      ${supplierOf('ps_partkey', '(i % 4)')} ps_suppkey,
      ${between(1, 9999)}::int ps_availqty,
      ${money(100, 100000)} ps_supplycost,
      ${words(PLAIN_WORDS, 16)} ps_comment
    from ${rows(parts * 4)}`,
  orders: `select
      i o_orderkey,
      ${between(0, Math.floor(customers / 3) - 1)} * 3 + ${between(1, 2)} o_custkey,
      if(day < date '1995-03-01', 'F', if(day < date '1995-06-17', 'P', 'O')) o_orderstatus,
      ${money(90000, 50000000)} o_totalprice,
      day o_orderdate,
      ${oneOf('1-URGENT, 2-HIGH, 3-MEDIUM, 4-NOT SPECIFIED, 5-LOW')} o_orderpriority,
      format('Clerk#{:09d}', ${between(1, Math.ceil(1000 * scale))}) o_clerk,
      0 o_shippriority,
      ${words(PLAIN_WORDS, 7)} o_comment
    from (select i, i orderkey, ${orderDate} as day from ${rows(orders)})`,
  lineitem: `select
      orderkey l_orderkey,
      partkey l_partkey,
      ${supplierOf('partkey', between(0, 3))} l_suppkey,
      line::int l_linenumber,
      quantity::decimal(15,2) l_quantity,
      (quantity * ${priceOf('partkey')})::decimal(15,2) l_extendedprice,
      ${money(0, 10)} l_discount,
      ${money(0, 8)} l_tax,
      if(received <= date '1995-06-17', ${oneOf('R, A')}, 'N') l_returnflag,
      if(shipped > date '1995-06-17', 'O', 'F') l_linestatus,
      shipped l_shipdate,
      day + ${between(30, 90)}::int l_commitdate,
      received l_receiptdate,
      ${oneOf('DELIVER IN PERSON, COLLECT COD, NONE, TAKE BACK RETURN')} l_shipinstruct,
      ${oneOf('REG AIR, AIR, RAIL, SHIP, TRUCK, MAIL, FOB')} l_shipmode,
      ${words(PLAIN_WORDS, 4)} l_comment
    from (
      select
        i,
        (i + 6) // 7 orderkey,
        (i - 1) % 7 + 1 line,
        ${between(1, parts)} partkey,
        ${between(1, 50)} quantity,
        ${orderDate} as day,
        day + ${between(1, 121)}::int shipped,
        shipped + ${between(1, 30)}::int received
      from ${rows(orders * 7)})
    where line <= ${linesOfOrder}`,
};

mkdirSync(folder, { recursive: true });
const instance = await DuckDBInstance.create();
const connection = await instance.connect();
for (const [name, query] of Object.entries(tables)) {
  const target = `${folder}/${name}`.replaceAll("'", "''");
  await connection.run(`copy (${query}) to '${target}' (format parquet, row_groups_per_file 16, overwrite)`);
}
