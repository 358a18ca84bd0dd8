package dev.sluice.iot.value;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Packs samples without loss, in any order: a column of times, one of tags, one of decimal digits, and then whatever has no
 * digits. docs/values-internals.md draws it.
 */
public final class ColumnCodec {

    /** No entry, row or block comes near it. */
    public static final int MOST_SAMPLES = 1 << 21;

    // Kinds beyond those of SampleCodec, for numbers that the scale doesn't fit.
    private static final int MISFIT_INT64 = 7;
    private static final int MISFIT_FLOAT32 = 8;
    private static final int MISFIT_FLOAT64 = 9;

    /** In a tag: the text and the reason are the last that came. */
    private static final int SAME_TEXTS = 0x80;

    /** JSON senders write 22 between 21.9 and 22.1. With this flag beside the scale, that takes no tag of its own. */
    private static final int WHOLE_MEANS_INT64 = 0x80;

    private ColumnCodec() {}

    public static void writeTimes(ByteSink out, SampleColumns samples) {
        PackedLongs.write(out, samples.times, samples.size());
    }

    public static void writeValues(ByteSink out, SampleColumns samples) {
        new Packer(samples).writeTo(out);
    }

    /** Without their names. */
    public static void write(ByteSink out, ReadingColumns readings) {
        out.unsigned(readings.size());
        PackedLongs.write(out, readings.points, readings.size());
        writeTimes(out, readings.samples());
        writeValues(out, readings.samples());
    }

    /** Their names are empty. */
    public static ReadingColumns read(ByteSource in) {
        int count = in.count(MOST_SAMPLES);
        long[] points = PackedLongs.read(in, count);
        String[] names = new String[count];
        Arrays.fill(names, "");
        return new ReadingColumns(readValues(in, PackedLongs.read(in, count)), points, names);
    }

    public static SampleColumns readValues(ByteSource in, long[] times) {
        int head = in.octet();
        if ((head & ~WHOLE_MEANS_INT64) > DecimalScale.MOST_PLACES) {
            throw new IllegalArgumentException("unknown scale " + head);
        }
        DecimalScale scale = DecimalScale.of(head & ~WHOLE_MEANS_INT64);
        long[] tags = PackedLongs.read(in, times.length);
        var samples =
                new SampleColumns(times, new byte[times.length], PackedLongs.read(in, times.length), times.length);
        long neverWhole = head >= WHOLE_MEANS_INT64 ? 0 : 1;
        SampleColumns.Texts texts = null;
        for (int i = 0; i < times.length; i++) {
            int tag = (int) tags[i];
            int kind = tag & SampleCodec.KIND_MASK;
            kind = kind == SampleCodec.FLOAT64
                    ? unpackDecimal(samples.bits, i, scale, neverWhole)
                    : unpackOther(in, samples.bits, i, kind, scale);
            samples.tags[i] = (byte) (withKind(tag, kind) & ~SAME_TEXTS);
            if (tag > SampleCodec.FLOAT64) {
                texts = readTexts(in, samples, i, tag, texts);
            }
        }
        return samples;
    }

    /** Turns digits into bits, and returns the kind. It has no branch, since whole numbers come at random and a wrong guess is slow. */
    private static int unpackDecimal(long[] bits, int i, DecimalScale scale, long neverWhole) {
        double number = scale.numberOf(bits[i]);
        long asFloat = Double.doubleToRawLongBits(number);
        long fraction = neverWhole | (asFloat ^ Double.doubleToRawLongBits(Math.rint(number)));
        long ifFloat = (fraction | -fraction) >> (Long.SIZE - 1);
        bits[i] = (asFloat & ifFloat) | ((long) number & ~ifFloat);
        return (int) ((SampleCodec.FLOAT64 & ifFloat) | (SampleCodec.INT64 & ~ifFloat));
    }

    private static int unpackOther(ByteSource in, long[] bits, int i, int kind, DecimalScale scale) {
        bits[i] = switch (kind) {
            case SampleCodec.INT64 -> scale.places() == 0 ? bits[i] : (long) scale.numberOf(bits[i]);
            case MISFIT_INT64, SampleCodec.UINT64 -> in.signed();
            case MISFIT_FLOAT32 -> Double.doubleToRawLongBits(SampleCodec.finite(in.float32()));
            case MISFIT_FLOAT64 -> Double.doubleToRawLongBits(SampleCodec.finite(in.float64()));
            case SampleCodec.NULL, SampleCodec.FALSE, SampleCodec.TRUE, SampleCodec.TEXT -> 0;
            default -> throw new IllegalArgumentException("unknown kind of value " + kind);
        };
        return kind == MISFIT_INT64 ? SampleCodec.INT64 : kind > MISFIT_INT64 ? SampleCodec.FLOAT64 : kind;
    }

    /** Returns the last texts that have come. */
    private static SampleColumns.@Nullable Texts readTexts(
            ByteSource in, SampleColumns samples, int i, int tag, SampleColumns.@Nullable Texts last) {
        var unused = SampleCodec.qualityOf(tag);
        boolean isText = (tag & SampleCodec.KIND_MASK) == SampleCodec.TEXT;
        boolean hasReason = (tag & SampleCodec.HAS_REASON) != 0;
        if (!isText && !hasReason) {
            return last;
        }
        SampleColumns.Texts texts = (tag & SAME_TEXTS) != 0
                ? last
                : new SampleColumns.Texts(isText ? in.text() : null, hasReason ? in.text() : null);
        if (texts == null) {
            throw new IllegalArgumentException("the first text repeats another");
        }
        samples.setTexts(i, texts);
        return texts;
    }

    private static int withKind(int tag, int kind) {
        return (tag & ~SampleCodec.KIND_MASK) | kind;
    }

    private static final class Packer {

        private final SampleColumns samples;
        private final DecimalScale scale;
        private final ByteSink rest = new ByteSink();

        /** A sample with no digits repeats the last, which costs least. */
        private long lastDigits;

        private boolean hasWholeFloats;
        private SampleColumns.@Nullable Texts lastTexts;

        Packer(SampleColumns samples) {
            this.samples = samples;
            this.scale = DecimalScale.suiting(samples);
        }

        void writeTo(ByteSink out) {
            long[] tags = new long[samples.size()];
            long[] digits = new long[samples.size()];
            for (int i = 0; i < tags.length; i++) {
                int kind = packNumber(samples.tags[i] & SampleCodec.KIND_MASK, samples.bits[i]);
                tags[i] = withKind(samples.tags[i], kind) | packTexts(samples.textsOf(i));
                digits[i] = lastDigits;
            }
            boolean wholeMeansInt64 = scale.places() > 0 && !hasWholeFloats;
            for (int i = 0; wholeMeansInt64 && i < tags.length; i++) {
                if ((tags[i] & SampleCodec.KIND_MASK) == SampleCodec.INT64) {
                    tags[i] = withKind((int) tags[i], SampleCodec.FLOAT64);
                }
            }
            out.octet(scale.places() | (wholeMeansInt64 ? WHOLE_MEANS_INT64 : 0));
            PackedLongs.write(out, tags, tags.length);
            PackedLongs.write(out, digits, digits.length);
            out.append(rest);
        }

        /** Returns the kind to store. */
        private int packNumber(int kind, long bits) {
            if (kind == SampleCodec.FLOAT64) {
                return packFloat(Double.longBitsToDouble(bits));
            }
            if (kind == SampleCodec.INT64) {
                return packInteger(bits);
            }
            if (kind == SampleCodec.UINT64) {
                rest.signed(bits);
            }
            return kind;
        }

        private int packInteger(long number) {
            if (scale.places() > 0 && !scale.fits((double) number)) {
                rest.signed(number);
                return MISFIT_INT64;
            }
            lastDigits = scale.places() == 0 ? number : scale.digitsOf((double) number);
            return SampleCodec.INT64;
        }

        private int packFloat(double number) {
            if (scale.fits(number)) {
                lastDigits = scale.digitsOf(number);
                hasWholeFloats |= number == Math.rint(number);
                return SampleCodec.FLOAT64;
            }
            if ((float) number == number) {
                rest.int32(Float.floatToRawIntBits((float) number));
                return MISFIT_FLOAT32;
            }
            rest.float64(number);
            return MISFIT_FLOAT64;
        }

        /** Returns what to add to the tag. */
        private int packTexts(SampleColumns.@Nullable Texts texts) {
            if (texts == null) {
                return 0;
            }
            if (texts.equals(lastTexts)) {
                return SAME_TEXTS;
            }
            lastTexts = texts;
            Stream.of(texts.value(), texts.reason()).filter(Objects::nonNull).forEach(rest::text);
            return 0;
        }
    }
}
