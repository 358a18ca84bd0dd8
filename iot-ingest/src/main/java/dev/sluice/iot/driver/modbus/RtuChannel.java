package dev.sluice.iot.driver.modbus;

import com.ghgande.j2mod.modbus.Modbus;
import com.ghgande.j2mod.modbus.msg.ModbusRequest;
import com.ghgande.j2mod.modbus.util.ModbusUtil;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Modbus RTU framing. It is done here because j2mod does not check the CRC of RTU over TCP, although gateways pass
 * on whatever noise the serial line picked up.
 *
 * <p>An RTU reply does not say which request it answers, and closing a gateway's socket does not recall a reply that
 * is still on its way. So after a failure a unit's first reply is thrown away, and its next one is believed only once
 * the line has been quiet for a whole timeout.
 */
final class RtuChannel implements ModbusChannel {

    private static final int MAX_FRAME = 260;
    private static final int MAX_NOISE_READS = 1024;

    private final Line line;
    private final Set<Integer> outOfStep = new HashSet<>();

    RtuChannel(Line line) {
        this.line = line;
    }

    @Override
    public byte[] exchange(ModbusRequest request, ModbusSettings settings, @Nullable Command write)
            throws DeviceException {
        byte[] reply;
        try {
            line.prepare(settings);
            if (outOfStep.contains(request.getUnitID())) {
                catchUp(request, settings, write);
            }
            if (write != null) {
                write.checkPermit();
            }
            reply = ask(request, settings);
        } catch (IOException e) {
            line.close();
            throw DeviceException.unreachable("the connection was lost: " + e.getMessage());
        }
        if ((reply[1] & 0x80) != 0) {
            throw ExceptionReply.of(Byte.toUnsignedInt(reply[2]));
        }
        return Arrays.copyOfRange(reply, 2, reply.length);
    }

    @Override
    public void distrust(int unitId) {
        outOfStep.add(unitId);
        line.close();
    }

    private void catchUp(ModbusRequest request, ModbusSettings settings, @Nullable Command write)
            throws DeviceException, IOException {
        if (write != null) {
            throw DeviceException.unreachable("the unit has not answered since its last failure");
        }
        ask(request, settings);
        outOfStep.add(request.getUnitID());
        line.prepare(settings);
        byte[] noise = new byte[MAX_FRAME];
        for (int reads = 0; line.read(noise, 0, noise.length, settings.timeoutMillis()) > 0; reads++) {
            if (reads == MAX_NOISE_READS) {
                throw DeviceException.unreachable("the line is never quiet; another master may be using it");
            }
        }
    }

    /** The unit's reply, without its CRC. */
    private byte[] ask(ModbusRequest request, ModbusSettings settings) throws DeviceException, IOException {
        int unit = request.getUnitID();
        outOfStep.add(unit);
        byte[] sent = frame(request);
        line.write(sent);
        long deadline = System.nanoTime() + settings.timeout().toNanos();
        if (Boolean.TRUE.equals(settings.localEcho())) {
            skipEcho(sent, deadline);
        }
        DeviceException failure = DeviceException.silent(settings.timeout());
        for (byte[] reply = nextFrame(sent, deadline); reply != null; reply = nextFrame(sent, deadline)) {
            int sender = Byte.toUnsignedInt(reply[0]);
            if (sender == unit && (reply[1] & 0x7F) == request.getFunctionCode()) {
                outOfStep.remove(unit);
                line.noteReply();
                return reply;
            }
            // Probably a neighbour's late reply, with ours still to come.
            failure = DeviceException.unreachable(
                    sender == unit
                            ? "the reply belongs to another request"
                            : "unit " + sender + " answered a request to unit " + unit);
        }
        line.close();
        throw failure;
    }

    private void skipEcho(byte[] sent, long deadline) throws DeviceException, IOException {
        byte[] echo = new byte[sent.length];
        if (!fill(echo, 0, echo.length, deadline) || !Arrays.equals(echo, sent)) {
            line.close();
            throw DeviceException.unreachable("the line did not echo the request; check localEcho");
        }
    }

    private byte @Nullable [] nextFrame(byte[] sent, long deadline) throws DeviceException, IOException {
        byte[] frame = new byte[MAX_FRAME];
        if (!fill(frame, 0, 3, deadline)) {
            return null;
        }
        int function = Byte.toUnsignedInt(frame[1]);
        int length =
                function >= 0x80 ? 3 : function <= Modbus.READ_INPUT_REGISTERS ? 3 + Byte.toUnsignedInt(frame[2]) : 6;
        boolean whole = fill(frame, 3, length + 2, deadline);
        int[] crc = ModbusUtil.calculateCRC(frame, 0, length);
        boolean intact = whole && frame[length] == (byte) crc[0] && frame[length + 1] == (byte) crc[1];
        int compared = Math.min(length + 2, sent.length);
        boolean likeRequest =
                function <= Modbus.READ_INPUT_REGISTERS && Arrays.equals(frame, 0, compared, sent, 0, compared);
        if (likeRequest && (!intact || length + 2 == sent.length)) {
            line.close();
            throw DeviceException.unreachable("the line echoes each request; set localEcho");
        }
        if (!intact) {
            line.close();
            throw DeviceException.unreachable(whole ? "the reply failed its CRC check" : "the reply was cut short");
        }
        return Arrays.copyOf(frame, length);
    }

    private boolean fill(byte[] frame, int from, int to, long deadline) throws IOException {
        int filled = from;
        while (filled < to) {
            long left = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
            if (left <= 0) {
                return false;
            }
            filled += line.read(frame, filled, to - filled, (int) left);
        }
        return true;
    }

    private static byte[] frame(ModbusRequest request) {
        byte[] data = request.getMessage();
        ByteBuffer frame = ByteBuffer.allocate(data.length + 4);
        frame.put((byte) request.getUnitID())
                .put((byte) request.getFunctionCode())
                .put(data);
        int[] crc = ModbusUtil.calculateCRC(frame.array(), 0, frame.position());
        return frame.put((byte) crc[0]).put((byte) crc[1]).array();
    }

    @Override
    public void close() {
        line.close();
    }
}
