package dev.sluice.bulk.submit;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many failed items pause a group: a count, or a percentage of all its items. */
public record FailureLimit(BigDecimal amount, boolean percent) {
    private static final Pattern FORM = Pattern.compile("(\\d{1,9})|(\\d{1,3}(?:\\.\\d{1,6})?)%");
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    static FailureLimit parse(String text) {
        Matcher form = FORM.matcher(text);
        if (form.matches()) {
            FailureLimit limit = new FailureLimit(
                    new BigDecimal(requireNonNullElse(form.group(1), form.group(2))), form.group(1) == null);
            if (limit.isInRange()) {
                return limit;
            }
        }
        throw Problem.invalid(
                "pauseAtFailures",
                Problem.quote(text)
                        + " is not a count of at least 1, or a share such as 10%. In an address, write % as %25.");
    }

    int countOf(int total) {
        return percent
                ? amount.multiply(BigDecimal.valueOf(total))
                        .divide(HUNDRED, 0, RoundingMode.CEILING)
                        .intValue()
                : amount.intValue();
    }

    @Override
    public String toString() {
        return amount.toPlainString() + (percent ? "%" : "");
    }

    private boolean isInRange() {
        return amount.signum() > 0 && (!percent || amount.compareTo(HUNDRED) <= 0);
    }
}
