package dev.sluice.iot.modbus;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Scaling;
import dev.sluice.iot.value.Reading;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns one point's registers into readings, and values into its registers. */
final class PointCodec {

    private static final int MAX_SCALE_FACTOR = 10;

    private final Point point;
    private final Location location;
    private final Span span;
    private final Span wholeSpan;
    private final Scaling scaling;
    private @Nullable Integer lastFactor;

    PointCodec(Point point) {
        this.point = point;
        this.location = Location.of(point.definition());
        this.span = location.span();
        this.wholeSpan = location.wholeSpan();
        this.scaling = Scaling.of(point.definition());
    }

    Location location() {
        return location;
    }

    /** Null if the blocks lack the point's registers. */
    @Nullable
    Reading decode(Map<Span, Block> blocks) {
        Block block = blockOf(span, blocks);
        if (block instanceof Block.Refused refused) {
            return Readings.bad(point, refused.at(), refused.reason());
        }
        if (!(block instanceof Block.Data data)) {
            return null;
        }
        if (location.table().holdsBits()) {
            return scaling.reading(point, data.bit(location.address()), data.at());
        }
        byte[] bytes = data.registers(location.address(), location.length(), order());
        Integer bit = location.bit();
        if (bit != null) {
            return scaling.reading(point, (ByteBuffer.wrap(bytes).getShort() >> bit & 1) == 1, data.at());
        }
        Span factorSpan = location.scaleFactorSpan();
        if (factorSpan == null) {
            return scaling.reading(point, location.type().decode(bytes), data.at());
        }
        Block factorBlock = blockOf(factorSpan, blocks);
        return factorBlock == null ? null : withFactor(bytes, data, factorBlock);
    }

    /** Whether {@link #encode} needs the registers as they are now. */
    boolean needsCurrent() {
        return location.bit() != null || location.scaleFactorAddress() != null;
    }

    /** The registers to write, in wire order. */
    byte[] encode(Command command, Map<Span, Block> current) throws DeviceException {
        DataType type = location.type();
        byte[] bytes;
        if (type == DataType.STRING) {
            bytes = padded(command.text().getBytes(StandardCharsets.UTF_8));
        } else if (type == DataType.BOOL) {
            bytes = ByteBuffer.allocate(2)
                    .putShort((short) word(command.flag(), current))
                    .array();
        } else {
            Span factorSpan = location.scaleFactorSpan();
            Scaling now = factorSpan == null ? scaling : scaling.timesPowerOfTen(factor(blockOf(factorSpan, current)));
            bytes = type.isInteger()
                    ? type.encodeInteger(now.wholeRaw(command.number(), point.definition()))
                    : type.encodeReal(now.raw(command.number()));
        }
        return order().rearrange(bytes, 0, location.length());
    }

    private Reading withFactor(byte[] bytes, Block.Data data, Block factorBlock) {
        if (location.type().isSunSpecAbsent(bytes)) {
            return Readings.bad(point, data.at(), "the device marks this value as not implemented");
        }
        try {
            int factor = factor(factorBlock);
            boolean moved = lastFactor != null && lastFactor != factor && !factorBlock.equals(data);
            lastFactor = factor;
            Reading reading = scaling.timesPowerOfTen(factor)
                    .reading(point, location.type().decode(bytes), data.at());
            return moved
                    ? Readings.doubt(reading, "the scale factor changed, and was read apart from the value")
                    : reading;
        } catch (DeviceException e) {
            return Readings.bad(point, data.at(), e.reason());
        }
    }

    private int factor(@Nullable Block block) throws DeviceException {
        int factor = register(block, requireNonNull(location.scaleFactorAddress()), "the scale factor");
        if (Math.abs(factor) > MAX_SCALE_FACTOR) {
            throw new DeviceException(
                    DeviceException.Kind.REFUSED, "the scale factor is " + factor + ", outside -10 to 10");
        }
        return factor;
    }

    private int word(boolean on, Map<Span, Block> current) throws DeviceException {
        Integer bit = location.bit();
        if (bit == null) {
            return on ? 1 : 0;
        }
        int word = register(current.get(span), location.address(), "the register");
        return on ? word | 1 << bit : word & ~(1 << bit);
    }

    private int register(@Nullable Block block, int address, String what) throws DeviceException {
        if (block instanceof Block.Data data) {
            return ByteBuffer.wrap(data.registers(address, 1, location.order())).getShort();
        }
        String cause = block instanceof Block.Refused refused ? ": " + refused.reason() : "";
        throw new DeviceException(DeviceException.Kind.REFUSED, what + " cannot be read" + cause);
    }

    private byte[] padded(byte[] text) throws DeviceException {
        int room = location.length() * 2;
        if (text.length > room) {
            throw DeviceException.invalid("the text takes " + text.length + " bytes, and the point holds " + room);
        }
        return Arrays.copyOf(text, room);
    }

    private @Nullable Block blockOf(Span part, Map<Span, Block> blocks) {
        Block whole = blocks.get(wholeSpan);
        return whole != null ? whole : blocks.get(part);
    }

    private WordOrder order() {
        return location.type() == DataType.STRING ? location.order().forText() : location.order();
    }
}
