package harness.decode;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.TimeZone;

/** A timestamp as Hive shows it, and as a reader that applies no time zone shows it. */
public final class Moment {
  private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
  private static final long DAY_SECONDS = 86_400;
  public final LocalDateTime inHive;
  public final LocalDateTime stored;

  public Moment(LocalDateTime time) {
    this(time, ZoneOffset.UTC);
  }

  /** The file holds a time in UTC, which Hive shows in the given zone. */
  Moment(LocalDateTime stored, ZoneId zone) {
    this.stored = stored;
    inHive = stored.atOffset(ZoneOffset.UTC).atZoneSameInstant(zone).toLocalDateTime();
  }

  static LocalDateTime time(long seconds, long nanos, boolean isJulian) {
    LocalDate day = date(Math.floorDiv(seconds, DAY_SECONDS), isJulian);
    return day.atStartOfDay().plusSeconds(Math.floorMod(seconds, DAY_SECONDS)).plusNanos(nanos);
  }

  /** Older writers count the days before October 1582 in the Julian calendar. */
  static LocalDate date(long days, boolean isJulian) {
    if (!isJulian || days >= FIRST_GREGORIAN_DAY) {
      return LocalDate.ofEpochDay(days);
    }
    Calendar julian = new GregorianCalendar(TimeZone.getTimeZone("UTC"));
    julian.setTimeInMillis(days * DAY_SECONDS * 1000);
    int year = julian.get(Calendar.YEAR);
    return LocalDate.of(julian.get(Calendar.ERA) == GregorianCalendar.AD ? year : 1 - year, 1, 1)
        .plusMonths(julian.get(Calendar.MONTH))
        .plusDays(julian.get(Calendar.DAY_OF_MONTH) - 1);
  }
}
