// These jobs work on ordinary records: objects with nested and optional fields, instances and Dates, under keys that are
// arrays and objects. RecordJobs.scala has the same ones for Spark, with case classes, Options and tuples.
const PARTITIONS = 8;
const DAY_MS = 24 * 3600 * 1000;
const SESSION_GAP_MS = DAY_MS;
const plus = (a, b) => a + b;

class Purchase {
  constructor(id, userId, at, country, product, quantity, cents) {
    this.id = id;
    this.userId = userId;
    this.at = at;
    this.country = country;
    this.product = product;
    this.quantity = quantity;
    this.cents = cents;
  }

  total() {
    return this.quantity * this.cents;
  }
}

function parseVisit(line) {
  const [id, userId, time, country, city, device, page, seconds, referrer] = line.split(',');
  const visit = {
    id: Number(id),
    userId: Number(userId),
    at: new Date(Number(time)),
    place: { country, city },
    device,
    page,
    seconds: Number(seconds),
  };
  if (referrer) visit.referrer = referrer;
  return visit;
}

function parseUser(line) {
  const [id, name, joined, country, city, plan, tags] = line.split(',');
  return {
    id: Number(id),
    name,
    joined: new Date(Number(joined)),
    address: { country, city },
    plan: plan || null,
    tags: tags ? tags.split('|') : [],
  };
}

function parsePurchase(line) {
  const [id, userId, time, country, product, quantity, cents] = line.split(',');
  const at = new Date(Number(time));
  return new Purchase(Number(id), Number(userId), at, country, product, Number(quantity), Number(cents));
}

const visitsOf = (sc, data) => sc.textFile(`${data}/visits.csv`, PARTITIONS).map(parseVisit);
const usersOf = (sc, data) => sc.textFile(`${data}/users.csv`, PARTITIONS).map(parseUser);
const purchasesOf = (sc, data) => sc.textFile(`${data}/purchases.csv`, PARTITIONS).map(parsePurchase);
const dayOf = (date) => Math.floor(date.getTime() / DAY_MS);

function summarizeSessions(visits) {
  const inOrder = [...visits].sort((a, b) => a.at.getTime() - b.at.getTime() || a.id - b.id);
  const summary = { sessions: 0, referred: 0, moves: 0 };
  let previous;
  for (const visit of inOrder) {
    if (!previous || visit.at.getTime() - previous.at.getTime() > SESSION_GAP_MS) {
      summary.sessions++;
      if (visit.referrer !== undefined) summary.referred++;
    }
    if (previous && previous.place.city !== visit.place.city) summary.moves++;
    previous = visit;
  }
  return summary;
}

export const recordJobs = {
  async sessions(sc, data) {
    const { sessions, referred, moves } = await visitsOf(sc, data)
      .groupBy((visit) => visit.userId, PARTITIONS)
      .map(([, visits]) => summarizeSessions(visits))
      .reduce((a, b) => ({
        sessions: a.sessions + b.sessions,
        referred: a.referred + b.referred,
        moves: a.moves + b.moves,
      }));
    return `${sessions} ${referred} ${moves}`;
  },

  rollup: (sc, data) =>
    visitsOf(sc, data)
      .map(({ place, device, at, seconds }) => [
        { city: place.city, device, day: dayOf(at) },
        { visits: 1, seconds, latest: at },
      ])
      .reduceByKey(
        (a, b) => ({
          visits: a.visits + b.visits,
          seconds: a.seconds + b.seconds,
          latest: a.latest.getTime() > b.latest.getTime() ? a.latest : b.latest,
        }),
        PARTITIONS,
      )
      .map(([key, { visits, seconds, latest }]) => (key.day % 7) + (seconds % visits) + (latest.getTime() % 1000))
      .reduce(plus),

  async outerjoin(sc, data) {
    const purchases = purchasesOf(sc, data).keyBy((purchase) => [purchase.country, purchase.userId]);
    const users = usersOf(sc, data).keyBy((user) => [user.address.country, user.id]);
    const totals = await purchases
      .fullOuterJoin(users, PARTITIONS)
      .map(([, [purchase, user]]) => {
        if (!user) return ['unknown', purchase.total()];
        if (!purchase) return ['idle', user.tags.length];
        return [user.plan ?? 'free', purchase.at.getTime() > user.joined.getTime() ? purchase.total() : 1];
      })
      .reduceByKey(plus, PARTITIONS)
      .collect();
    return totals
      .map(([plan, total]) => `${plan}=${total}`)
      .sort()
      .join(' ');
  },

  distinct: (sc, data) =>
    visitsOf(sc, data)
      .map(({ userId, place, device }) => ({ userId, place, device }))
      .distinct(PARTITIONS)
      .map(({ userId, place }) => (userId % 10) + place.city.length)
      .reduce(plus),

  async sortby(sc, data, out) {
    await purchasesOf(sc, data)
      .sortBy((purchase) => [purchase.country, -purchase.total(), purchase.id], true, PARTITIONS)
      .map((purchase) => `${purchase.id},${purchase.product},${purchase.at.getTime()}`)
      .saveAsTextFile(out);
    return 'saved';
  },

  async cache(sc, data) {
    const visits = visitsOf(sc, data).cache();
    const answers = [];
    for (let round = 0; round < 10; round++) {
      const answer = await visits
        .filter((visit) => visit.seconds > 30 * round && dayOf(visit.at) % 10 !== round)
        .map((visit) => [[visit.place.country, visit.device, visit.referrer !== undefined], visit.seconds])
        .reduceByKey(plus, PARTITIONS)
        .map(([, seconds]) => seconds % 1000)
        .reduce(plus);
      answers.push(answer);
    }
    return answers.join(' ');
  },
};
