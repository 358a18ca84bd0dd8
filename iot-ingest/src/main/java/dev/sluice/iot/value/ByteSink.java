package dev.sluice.iot.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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

    /** The lowest {@code width} bits of each number, which has no others, and then zeros up to a whole byte. */
    public ByteSink bits(long[] numbers, int width) {
        long[] words = new long[numbers.length * width / Long.SIZE + 2];
        for (int i = 0, bit = 0; i < numbers.length; i++, bit += width) {
            words[bit / Long.SIZE] |= numbers[i] << bit;
            words[bit / Long.SIZE + 1] = numbers[i] >>> 1 >>> ~bit;
        }
        makeRoom(words.length * Long.BYTES);
        ByteBuffer.wrap(bytes, size, words.length * Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asLongBuffer()
                .put(words);
        size += (numbers.length * width + 7) / Byte.SIZE;
        return this;
    }

    public ByteSink raw(byte[] value) {
        next(value.length).put(value);
        return this;
    }

    public ByteSink text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public ByteSink bytes(byte[] value) {
        return unsigned(value.length).raw(value);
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
