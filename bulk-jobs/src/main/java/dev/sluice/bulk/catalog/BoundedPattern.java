package dev.sluice.bulk.catalog;

import com.networknt.schema.regex.RegularExpression;
import dev.sluice.core.problem.Problem;
import java.util.regex.Pattern;

/** A schema's pattern that gives up on a text which would have it backtrack for minutes. */
final class BoundedPattern implements RegularExpression {
    private static final long STEPS_FOR_ANY_TEXT = 1_000_000;
    private static final long STEPS_FOR_A_CHAR = 100;

    private final Pattern pattern;

    BoundedPattern(String regex) {
        pattern = Pattern.compile(regex);
    }

    @Override
    public boolean matches(String text) {
        return pattern.matcher(new Counted(text)).find();
    }

    private final class Counted implements CharSequence {
        private final String text;
        private long stepsLeft;

        Counted(String text) {
            this.text = text;
            this.stepsLeft = STEPS_FOR_ANY_TEXT + STEPS_FOR_A_CHAR * text.length();
        }

        @Override
        public char charAt(int index) {
            if (--stepsLeft < 0) {
                throw new TooCostly(
                        Problem.quote(text) + " takes too long to match against " + Problem.quote(pattern) + ".");
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }

    static final class TooCostly extends RuntimeException {
        private static final long serialVersionUID = 1;

        TooCostly(String message) {
            super(message);
        }
    }
}
