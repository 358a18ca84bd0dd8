package dev.sluice.iot.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Reads what a {@link ByteSink} wrote. Damaged input gives an {@link IllegalArgumentException}. */
public final class ByteSource {

    private final byte[] bytes;
    private int position;

    public ByteSource(byte[] bytes) {
        this.bytes = bytes;
    }

    public void expectVersion(int known, String format) {
        int found = octet();
        if (found != known) {
            throw new IllegalArgumentException(
                    "%s has format version %d, and this node reads %d".formatted(format, found, known));
        }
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

    /** Returns {@code likely} itself if that is the text and is ASCII, which spares the heap a copy. */
    public String text(String likely) {
        int start = take(unsigned());
        int length = position - start;
        boolean same = length == likely.length();
        for (int i = 0; same && i < length; i++) {
            same = bytes[start + i] == likely.charAt(i);
        }
        return same ? likely : new String(bytes, start, length, UTF_8);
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
