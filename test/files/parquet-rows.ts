// Rows with every type that Parquet files are checked with.
export const SCHEMA = {
  id: 'bigint',
  small: 'int',
  name: 'string',
  flag: 'boolean',
  ratio: 'number',
  price: 'decimal(9,2)',
  wide: 'decimal(38,9)',
  day: 'date',
  at: 'timestamp',
  bytes: 'binary',
  tags: [['string']],
  address: { city: 'string', sums: ['decimal(4,2)'] },
};

const NULLS = Object.fromEntries(Object.keys(SCHEMA).map((name) => [name, null]));

export const ROWS = [
  {
    id: 9007199254740993n,
    small: 7,
    name: 'é李',
    flag: true,
    ratio: 1.5,
    price: '-12.5',
    wide: '12345678901234567890.123456789',
    day: new Date('1969-12-31'),
    at: new Date('2031-04-03T10:00:00.123Z'),
    bytes: new Uint8Array([0, 255]),
    tags: [['a', null], [], null],
    address: { city: 'Oslo', sums: ['0.1'] },
  },
  { ...NULLS, id: 1n, address: { city: null, sums: null } },
  { ...NULLS, id: 2n },
];
