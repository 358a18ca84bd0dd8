package dev.sluice.iot.value;

import java.math.BigInteger;

/** The binary form of a sample apart from its time: a tag of kind and quality, then the value and the reason. */
public final class SampleCodec {

    private static final int NULL = 0;
    private static final int FALSE = 1;
    private static final int TRUE = 2;
    private static final int INT64 = 3;
    private static final int UINT64 = 4;
    private static final int FLOAT64 = 5;
    private static final int TEXT = 6;

    private static final int KIND_MASK = 0x0F;
    private static final int QUALITY_SHIFT = 4;
    private static final int HAS_REASON = 0x40;

    private SampleCodec() {}

    public static void write(ByteSink out, Sample sample) {
        int tag = (sample.quality().code() << QUALITY_SHIFT) | (sample.reason() == null ? 0 : HAS_REASON);
        Object value = sample.value();
        if (value == null) {
            out.octet(tag | NULL);
        } else if (value instanceof Double number && Double.isFinite(number)) {
            out.octet(tag | FLOAT64).float64(number);
        } else if (value instanceof Long number) {
            out.octet(tag | INT64).signed(number);
        } else if (value instanceof Boolean flag) {
            out.octet(tag | (flag ? TRUE : FALSE));
        } else if (value instanceof String text) {
            out.octet(tag | TEXT).text(text);
        } else if (value instanceof BigInteger number && number.signum() > 0 && number.bitLength() == Long.SIZE) {
            out.octet(tag | UINT64).unsigned(number.longValue());
        } else {
            throw new IllegalArgumentException(
                    "a point cannot hold the " + value.getClass().getSimpleName() + " " + value);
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
            case UINT64 -> BigInteger.valueOf(in.unsigned() & Long.MAX_VALUE).setBit(Long.SIZE - 1);
            case FLOAT64 -> finite(in.float64());
            case TEXT -> in.text();
            default -> throw new IllegalArgumentException("unknown value tag " + tag);
        };
        Quality quality = Quality.ofCode((tag >> QUALITY_SHIFT) & 3);
        return new Sample(at, value, quality, (tag & HAS_REASON) == 0 ? null : in.text());
    }

    private static double finite(double number) {
        if (!Double.isFinite(number)) {
            throw new IllegalArgumentException("a point cannot hold " + number);
        }
        return number;
    }
}
