package dev.sluice.iot.value;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** The binary form of a sample apart from its time: a tag of kind and quality, then the value and the reason. */
public final class SampleCodec {

    static final int NULL = 0;
    static final int FALSE = 1;
    static final int TRUE = 2;
    static final int INT64 = 3;
    static final int UINT64 = 4;
    static final int FLOAT64 = 5;
    static final int TEXT = 6;

    static final int KIND_MASK = 0x0F;
    static final int QUALITY_SHIFT = 4;
    static final int HAS_REASON = 0x40;

    private SampleCodec() {}

    public static void write(ByteSink out, Sample sample) {
        Object value = sample.value();
        int tag = tagOf(value, sample.quality(), sample.reason());
        out.octet(tag);
        switch (tag & KIND_MASK) {
            case FLOAT64 -> out.float64(((Number) requireNonNull(value)).doubleValue());
            case INT64 -> out.signed(((Number) requireNonNull(value)).longValue());
            case UINT64 -> out.unsigned(((Number) requireNonNull(value)).longValue());
            case TEXT -> out.text((String) requireNonNull(value));
            default -> {}
        }
        if (sample.reason() != null) {
            out.text(sample.reason());
        }
    }

    public static Sample read(ByteSource in, long at) {
        int tag = in.octet();
        Object value = switch (tag & KIND_MASK) {
            case NULL -> null;
            case FALSE -> false;
            case TRUE -> true;
            case INT64 -> in.signed();
            case UINT64 -> aboveLongs(in.unsigned());
            case FLOAT64 -> finite(in.float64());
            case TEXT -> in.text();
            default -> throw new IllegalArgumentException("unknown value tag " + tag);
        };
        return new Sample(at, value, qualityOf(tag), (tag & HAS_REASON) == 0 ? null : in.text());
    }

    static double finite(double number) {
        if (!Double.isFinite(number)) {
            throw new IllegalArgumentException("a point cannot hold " + number);
        }
        return number;
    }

    static int tagOf(@Nullable Object value, Quality quality, @Nullable String reason) {
        return kindOf(value) | (quality.code() << QUALITY_SHIFT) | (reason == null ? 0 : HAS_REASON);
    }

    static Quality qualityOf(int tag) {
        return Quality.ofCode((tag >> QUALITY_SHIFT) & 3);
    }

    static BigInteger aboveLongs(long bits) {
        return BigInteger.valueOf(bits & Long.MAX_VALUE).setBit(Long.SIZE - 1);
    }

    private static int kindOf(@Nullable Object value) {
        if (value == null) {
            return NULL;
        } else if (value instanceof Double number && Double.isFinite(number)) {
            return FLOAT64;
        } else if (value instanceof Long) {
            return INT64;
        } else if (value instanceof Boolean flag) {
            return flag ? TRUE : FALSE;
        } else if (value instanceof String) {
            return TEXT;
        } else if (value instanceof BigInteger number && number.signum() > 0 && number.bitLength() == Long.SIZE) {
            return UINT64;
        }
        throw new IllegalArgumentException(
                "a point cannot hold the " + value.getClass().getSimpleName() + " " + value);
    }
}
