package dev.sluice.iot.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Writes the pieces that the binary formats are made of. {@link ByteSource} reads them. */
public final class ByteSink {

    private byte[] bytes;
    private int size;

    public ByteSink() {
        this(64);
    }

    public ByteSink(int likelySize) {
        bytes = new byte[likelySize];
    }

    public ByteSink octet(int value) {
        makeRoom(1);
        bytes[size++] = (byte) value;
        return this;
    }

    /** Seven bits a byte, so small numbers are short. */
    public ByteSink unsigned(long value) {
        makeRoom(10);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            bytes[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[size++] = (byte) rest;
        return this;
    }

    /** Short for numbers near zero on either side. */
    public ByteSink signed(long value) {
        return unsigned((value << 1) ^ (value >> 63));
    }

    public ByteSink int32(int value) {
        next(Integer.BYTES).putInt(value);
        return this;
    }

    public ByteSink append(ByteSink other) {
        next(other.size).put(other.bytes, 0, other.size);
        return this;
    }

    public ByteSink float64(double value) {
        next(Double.BYTES).putDouble(value);
        return this;
    }

    public ByteSink text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public ByteSink bytes(byte[] value) {
        unsigned(value.length);
        makeRoom(value.length);
        System.arraycopy(value, 0, bytes, size, value.length);
        size += value.length;
        return this;
    }

    public int size() {
        return size;
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }

    private ByteBuffer next(int length) {
        makeRoom(length);
        size += length;
        return ByteBuffer.wrap(bytes, size - length, length);
    }

    private void makeRoom(int needed) {
        if (bytes.length - size < needed) {
            bytes = Arrays.copyOf(bytes, 2 * (size + needed));
        }
    }
}
