# kubectl apply -f examples/word-count.yaml
# kubectl wait --for=condition=Complete bapp/word-count
# kubectl logs word-count-driver
apiVersion: brazier.dev/v1alpha1
kind: BrazierApplication
metadata:
  name: word-count
spec:
  # To count a file instead, name one that every pod can read: `arguments: [s3://books/*.txt]`.
  source: |
    import { SparkContext } from 'brazier';

    const OPENING_OF_A_TALE_OF_TWO_CITIES = [
      'It was the best of times, it was the worst of times,',
      'it was the age of wisdom, it was the age of foolishness,',
      'it was the epoch of belief, it was the epoch of incredulity,',
      'it was the season of Light, it was the season of Darkness,',
      'it was the spring of hope, it was the winter of despair',
    ];

    const [path] = process.argv.slice(2);
    const sc = await SparkContext.create();
    const lines = path ? sc.textFile(path) : sc.parallelize(OPENING_OF_A_TALE_OF_TWO_CITIES);

    const commonest = await lines
      .flatMap((line) => line.toLowerCase().match(/[a-z]+/g) ?? [])
      .map((word) => [word, 1])
      .reduceByKey((a, b) => a + b)
      .top(10, ([word, count]) => [count, word]);

    for (const [word, count] of commonest) console.log(`${word} ${count}`);
    await sc.stop();
  driver:
    coreRequest: 100m
    memory: 512m
  executor:
    instances: 2
    coreRequest: 100m
    memory: 512m
