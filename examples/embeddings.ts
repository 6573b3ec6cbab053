// Cuts text files into paragraphs, embeds each distinct one, and saves the vectors as Parquet.
// Usage: brazier run embeddings.ts --conf spark.checkpoint.dir=FOLDER INPUT OUTPUT URL
// The service takes a POST of { model, input: string[] }, and answers { data: [{ embedding }] }, as OpenAI's API does.
// Kill the program at any time and run it again, or add input files: the memo keeps what has been paid for.
import { SparkContext } from 'brazier';

const MODEL = 'text-embedding-3-small';

const [input = '', output = '', url = ''] = process.argv.slice(2);
if (!url) throw new Error('Usage: brazier run embeddings.ts --conf spark.checkpoint.dir=FOLDER INPUT OUTPUT URL');
await using sc = await SparkContext.create({ appName: 'embeddings' });

interface Row {
  text: string;
  embedding: number[] | null;
  error: string | null;
}

async function embed(texts: string[], signal: AbortSignal): Promise<Row[]> {
  const body = JSON.stringify({ model: MODEL, input: texts });
  const response = await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body, signal });
  if (!response.ok) {
    // `retryIf` reads the status, and Brazier reads Retry-After from the headers.
    const { status, headers } = response;
    throw Object.assign(new Error(`${status}: ${await response.text()}`), { status, headers });
  }
  const { data } = (await response.json()) as { data: { embedding: number[] }[] };
  return data.map(({ embedding }, index) => ({ text: texts[index]!, embedding, error: null }));
}

const paragraphs = sc
  .wholeTextFiles(input)
  .flatMap(([, text]) => text.split(/\n\s*\n/))
  .map((paragraph) => paragraph.trim())
  .filter((paragraph) => paragraph !== '')
  .distinct();

const rows = paragraphs.mapBatchesAsync((texts, { signal }) => embed(texts, signal), {
  batchSize: 16,
  concurrency: 2,
  ratePerSecond: 50,
  retries: 5,
  timeoutMs: 30_000,
  retryIf: (error) => error.status !== 400,
  onError: (error, text): Row => ({ text, embedding: null, error: error.message }),
  memo: { name: 'embeddings', key: (text) => text, version: MODEL },
});

await rows.saveAsParquetFile(output, {
  mode: 'overwrite',
  schema: { text: 'string', embedding: ['number'], error: 'string' },
});
