package dev.sluice.core.database;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** A socket that shows whether it is stuck in one read or write. One thread at a time uses it. */
final class WatchedSocket extends Socket {

    /** Odd during a read or a write. */
    private final AtomicLong steps = new AtomicLong();

    /** A number that stays the same for as long as one read or write lasts. Empty between them. */
    OptionalLong presentWait() {
        long step = steps.get();
        return step % 2 == 1 ? OptionalLong.of(step) : OptionalLong.empty();
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return new FilterInputStream(super.getInputStream()) {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                steps.incrementAndGet();
                try {
                    return in.read(bytes, offset, length);
                } finally {
                    steps.incrementAndGet();
                }
            }
        };
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return new FilterOutputStream(super.getOutputStream()) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                steps.incrementAndGet();
                try {
                    out.write(bytes, offset, length);
                } finally {
                    steps.incrementAndGet();
                }
            }
        };
    }
}
