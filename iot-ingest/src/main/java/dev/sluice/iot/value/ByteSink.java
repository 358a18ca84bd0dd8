package dev.sluice.iot.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Writes the pieces that the binary formats are made of. {@link ByteSource} reads them. */
public final class ByteSink {

    private ByteBuffer buffer = ByteBuffer.allocate(64);

    public ByteSink octet(int value) {
        room(1).put((byte) value);
        return this;
    }

    /** Seven bits a byte, so small numbers are short. */
    public ByteSink unsigned(long value) {
        ByteBuffer out = room(10);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            out.put((byte) (rest | 0x80));
            rest >>>= 7;
        }
        out.put((byte) rest);
        return this;
    }

    /** Short for numbers near zero on either side. */
    public ByteSink signed(long value) {
        return unsigned((value << 1) ^ (value >> 63));
    }

    public ByteSink int32(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public ByteSink append(ByteSink other) {
        room(other.size()).put(other.buffer.array(), 0, other.size());
        return this;
    }

    public ByteSink float64(double value) {
        room(Double.BYTES).putDouble(value);
        return this;
    }

    public ByteSink text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public ByteSink bytes(byte[] value) {
        unsigned(value.length);
        room(value.length).put(value);
        return this;
    }

    public int size() {
        return buffer.position();
    }

    public byte[] toArray() {
        return Arrays.copyOf(buffer.array(), size());
    }

    private ByteBuffer room(int needed) {
        if (buffer.remaining() < needed) {
            buffer = ByteBuffer.allocate(2 * (size() + needed)).put(buffer.flip());
        }
        return buffer;
    }
}
