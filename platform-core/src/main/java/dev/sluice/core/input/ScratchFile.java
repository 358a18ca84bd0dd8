package dev.sluice.core.input;

import dev.sluice.core.budget.RequestMemory;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A file that is appended to and read anywhere. It has no name, so a crash leaves nothing behind. It is read in blocks, since a
 * system call for each cell would be half of a workbook's time.
 */
final class ScratchFile implements Closeable {

    private static final int BLOCK_BYTES = 2048;
    private static final int BLOCKS_KEPT = 512;

    private final FileChannel file = open();
    private final byte[] @Nullable [] blocks = new byte[BLOCKS_KEPT][];
    private final long[] starts = new long[BLOCKS_KEPT];

    final DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));

    byte[] read(long from, int length) throws IOException {
        int offset = (int) (from % BLOCK_BYTES);
        if (offset + length > BLOCK_BYTES) {
            out.flush();
            return readExactly(from, length);
        }
        return Arrays.copyOfRange(block(from - offset, offset + length), offset, offset + length);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** The last block may have grown since it was read. */
    private byte[] block(long start, int leastLength) throws IOException {
        int slot = (int) (start / BLOCK_BYTES % BLOCKS_KEPT);
        byte[] block = blocks[slot];
        if (block == null) {
            RequestMemory.hold(BLOCK_BYTES);
        }
        if (block == null || starts[slot] != start || block.length < leastLength) {
            out.flush();
            block = readExactly(start, (int) Math.min(BLOCK_BYTES, file.position() - start));
            blocks[slot] = block;
            starts[slot] = start;
        }
        return block;
    }

    private byte[] readExactly(long from, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(length);
        while (buffer.hasRemaining()) {
            if (file.read(buffer, from + buffer.position()) < 0) {
                throw new EOFException();
            }
        }
        return buffer.array();
    }

    private static FileChannel open() {
        try {
            return FileChannel.open(
                    Files.createTempFile("sluice", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
