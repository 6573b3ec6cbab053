import java.util.Date
import org.apache.spark.SparkContext

final case class Place(country: String, city: String)
final case class Visit(
  id: Int, userId: Int, at: Date, place: Place, device: String, page: String, seconds: Int, referrer: Option[String])
final case class User(id: Int, name: String, joined: Date, address: Place, plan: Option[String], tags: Array[String])
final case class Purchase(id: Int, userId: Int, at: Date, country: String, product: String, quantity: Int, cents: Int) {
  def total: Long = quantity.toLong * cents
}
final case class Sessions(sessions: Long, referred: Long, moves: Long)
final case class CityDay(city: String, device: String, day: Long)
final case class Totals(visits: Long, seconds: Long, latest: Date)
final case class Presence(userId: Int, place: Place, device: String)

/** Runs the jobs of record-jobs.mjs. */
object RecordJobs {
  val Parts = 8
  val DayMs = 24L * 3600 * 1000
  val SessionGapMs = DayMs

  /** Kryo writes the name of a class that is not registered with each of its instances. */
  val Classes: Array[Class[_]] = Array(
    classOf[Place], classOf[Visit], classOf[User], classOf[Purchase], classOf[Sessions], classOf[CityDay],
    classOf[Totals], classOf[Presence], classOf[Date], classOf[Array[String]])

  def optional(text: String): Option[String] = if (text.isEmpty) None else Some(text)
  def dayOf(date: Date): Long = date.getTime / DayMs

  def visits(sc: SparkContext, data: String) = sc.textFile(s"$data/visits.csv", Parts).map { line =>
    val f = line.split(",", -1)
    Visit(f(0).toInt, f(1).toInt, new Date(f(2).toLong), Place(f(3), f(4)), f(5), f(6), f(7).toInt, optional(f(8)))
  }

  def users(sc: SparkContext, data: String) = sc.textFile(s"$data/users.csv", Parts).map { line =>
    val f = line.split(",", -1)
    val tags = if (f(6).isEmpty) Array.empty[String] else f(6).split('|')
    User(f(0).toInt, f(1), new Date(f(2).toLong), Place(f(3), f(4)), optional(f(5)), tags)
  }

  def purchases(sc: SparkContext, data: String) = sc.textFile(s"$data/purchases.csv", Parts).map { line =>
    val f = line.split(",", -1)
    Purchase(f(0).toInt, f(1).toInt, new Date(f(2).toLong), f(3), f(4), f(5).toInt, f(6).toInt)
  }

  def summarizeSessions(visits: Iterable[Visit]): Sessions = {
    val inOrder = visits.toArray.sortWith { (a, b) =>
      a.at.getTime < b.at.getTime || (a.at.getTime == b.at.getTime && a.id < b.id)
    }
    var sessions = 0L; var referred = 0L; var moves = 0L; var previous: Visit = null
    for (visit <- inOrder) {
      if (previous == null || visit.at.getTime - previous.at.getTime > SessionGapMs) {
        sessions += 1
        if (visit.referrer.isDefined) referred += 1
      }
      if (previous != null && previous.place.city != visit.place.city) moves += 1
      previous = visit
    }
    Sessions(sessions, referred, moves)
  }

  def run(sc: SparkContext, job: String, data: String, out: String): String = job match {
    case "sessions" =>
      val all = visits(sc, data).groupBy((visit: Visit) => visit.userId, Parts).map(pair => summarizeSessions(pair._2))
        .reduce((a, b) => Sessions(a.sessions + b.sessions, a.referred + b.referred, a.moves + b.moves))
      s"${all.sessions} ${all.referred} ${all.moves}"
    case "rollup" =>
      visits(sc, data).map(v => (CityDay(v.place.city, v.device, dayOf(v.at)), Totals(1, v.seconds, v.at)))
        .reduceByKey((a, b) => Totals(
          a.visits + b.visits, a.seconds + b.seconds, if (a.latest.getTime > b.latest.getTime) a.latest else b.latest), Parts)
        .map { case (key, t) => key.day % 7 + t.seconds % t.visits + t.latest.getTime % 1000 }.reduce(_ + _).toString
    case "outerjoin" =>
      purchases(sc, data).keyBy(p => (p.country, p.userId))
        .fullOuterJoin(users(sc, data).keyBy(u => (u.address.country, u.id)), Parts)
        .map { case (_, (purchase, user)) =>
          if (user.isEmpty) ("unknown", purchase.get.total)
          else if (purchase.isEmpty) ("idle", user.get.tags.length.toLong)
          else (user.get.plan.getOrElse("free"), if (purchase.get.at.getTime > user.get.joined.getTime) purchase.get.total else 1L)
        }
        .reduceByKey(_ + _, Parts).collect().map { case (plan, total) => s"$plan=$total" }.sorted.mkString(" ")
    case "distinct" =>
      visits(sc, data).map(v => Presence(v.userId, v.place, v.device)).distinct(Parts)
        .map(p => p.userId % 10 + p.place.city.length.toLong).reduce(_ + _).toString
    case "sortby" =>
      purchases(sc, data).sortBy(p => (p.country, -p.total, p.id), true, Parts)
        .map(p => s"${p.id},${p.product},${p.at.getTime}").saveAsTextFile(out)
      "saved"
    case "cache" =>
      val cached = visits(sc, data).cache()
      (0 until 10).map { round =>
        cached.filter(v => v.seconds > 30 * round && dayOf(v.at) % 10 != round)
          .map(v => ((v.place.country, v.device, v.referrer.isDefined), v.seconds.toLong))
          .reduceByKey(_ + _, Parts).map(_._2 % 1000).reduce(_ + _)
      }.mkString(" ")
  }
}
