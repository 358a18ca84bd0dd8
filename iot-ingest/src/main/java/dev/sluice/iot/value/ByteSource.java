package dev.sluice.iot.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Reads what a {@link ByteSink} wrote. Damaged input gives an {@link IllegalArgumentException}. */
public final class ByteSource {

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final byte[] bytes;
    private int position;

    public ByteSource(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Returns it. */
    public int expectVersion(int latest, String format) {
        return expectVersion(latest, latest, format);
    }

    public int expectVersion(int oldest, int latest, String format) {
        int found = octet();
        if (found < oldest || found > latest) {
            throw new IllegalArgumentException(
                    "%s has format version %d, and this node reads %d".formatted(format, found, latest));
        }
        return found;
    }

    public boolean hasMore() {
        return position < bytes.length;
    }

    public int octet() {
        return bytes[take(1)] & 0xFF;
    }

    public long unsigned() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = octet();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new IllegalArgumentException("a number is longer than 64 bits");
    }

    public long signed() {
        long folded = unsigned();
        return (folded >>> 1) ^ -(folded & 1);
    }

    public double float64() {
        return ByteBuffer.wrap(bytes).getDouble(take(Double.BYTES));
    }

    public String text() {
        long length = unsigned();
        return new String(bytes, take(length), (int) length, UTF_8);
    }

    public float float32() {
        return ByteBuffer.wrap(bytes).getFloat(take(Float.BYTES));
    }

    /** A damaged count must not size an array. */
    public int count(int most) {
        long count = unsigned();
        if (count < 0 || count > most) {
            throw new IllegalArgumentException("a count of " + count + " is impossible");
        }
        return (int) count;
    }

    /** Fills a range of zeros with numbers of so many bits. */
    public void bits(long[] numbers, int from, int to, int width) {
        if (width > Long.SIZE) {
            throw new IllegalArgumentException("a number is longer than 64 bits");
        }
        if (width == 0) {
            return;
        }
        int start = take(((long) (to - from) * width + 7) / Byte.SIZE);
        byte[] padded = Arrays.copyOfRange(bytes, start, position + 2 * Long.BYTES);
        long mask = -1L >>> -width;
        for (int i = from, bit = 0; i < to; i++, bit += width) {
            long low = (long) WORDS.get(padded, bit >>> 3);
            long high = (long) WORDS.get(padded, (bit >>> 3) + Long.BYTES);
            numbers[i] = ((low >>> (bit & 7)) | (high << 1 << ~(bit & 7))) & mask;
        }
    }

    public byte[] bytes() {
        int start = take(unsigned());
        return Arrays.copyOfRange(bytes, start, position);
    }

    public void skipBytes() {
        take(unsigned());
    }

    private int take(long length) {
        if (length < 0 || length > bytes.length - position) {
            throw new IllegalArgumentException("the data is cut short at byte " + position);
        }
        int start = position;
        position += (int) length;
        return start;
    }
}
