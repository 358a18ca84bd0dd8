package dev.sluice.core.input;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** What a cell's format says that its number means: a date, a time, or a code with leading zeros. */
record CellFormat(Meaning meaning, int leastDigits) {
    enum Meaning {
        NUMBER,
        DATE,
        DATE_TIME,
        TIME
    }

    static final CellFormat GENERAL = new CellFormat(Meaning.NUMBER, 0);
    /** Spreadsheets keep 15 digits. What a file holds beyond them is binary noise, as in 0.30000000000000004. */
    private static final MathContext SHOWN = new MathContext(15);

    private static final int LARGEST_SCALE = 400;
    private static final long DAY_SECONDS = 86_400;
    /** Day 60 of the 1900 system is 29 February 1900, which never was. */
    private static final int FALSE_LEAP_DAY = 60;

    private static final int LAST_DAY = 2_958_465;

    /** The formats that a workbook names only by number. */
    static CellFormat builtIn(int id) {
        if (id == 22) {
            return new CellFormat(Meaning.DATE_TIME, 0);
        }
        if ((id >= 18 && id <= 21) || (id >= 45 && id <= 47) || id == 32 || id == 33) {
            return new CellFormat(Meaning.TIME, 0);
        }
        boolean date = (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
        return date ? new CellFormat(Meaning.DATE, 0) : GENERAL;
    }

    static CellFormat of(String code) {
        String tokens = code.toLowerCase(Locale.ROOT)
                .replaceAll("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]|general", "")
                .replaceAll(";.*", "");
        boolean time = tokens.matches(".*[hs].*");
        if (tokens.matches(".*[yd].*") || (!time && tokens.contains("m"))) {
            return new CellFormat(time ? Meaning.DATE_TIME : Meaning.DATE, 0);
        }
        return time
                ? new CellFormat(Meaning.TIME, 0)
                : new CellFormat(Meaning.NUMBER, tokens.matches("0{2,30}") ? tokens.length() : 0);
    }

    /** Dates are ISO 8601, and numbers have no exponent. Throws a NumberFormatException for what is no number. */
    String text(String stored, boolean from1904) {
        BigDecimal number = new BigDecimal(stored);
        if (Math.abs(number.scale()) > LARGEST_SCALE) {
            throw new NumberFormatException();
        }
        if (meaning == Meaning.NUMBER || number.signum() < 0 || number.doubleValue() > LAST_DAY) {
            String plain = (number.scale() == 0 ? number : number.round(SHOWN).stripTrailingZeros()).toPlainString();
            return plain.length() < leastDigits && plain.matches("\\d+")
                    ? "0".repeat(leastDigits - plain.length()) + plain
                    : plain;
        }
        long seconds = number.multiply(BigDecimal.valueOf(DAY_SECONDS))
                .setScale(0, RoundingMode.HALF_UP)
                .longValue();
        if (meaning == Meaning.TIME) {
            return String.format(Locale.ROOT, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
        }
        LocalDate dayZero = from1904
                ? LocalDate.of(1904, 1, 1)
                : LocalDate.of(1899, 12, seconds / DAY_SECONDS < FALSE_LEAP_DAY ? 31 : 30);
        return (meaning == Meaning.DATE ? DateTimeFormatter.ISO_LOCAL_DATE : DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                .format(dayZero.atStartOfDay().plusSeconds(seconds));
    }
}
