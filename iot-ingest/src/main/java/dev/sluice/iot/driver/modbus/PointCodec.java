package dev.sluice.iot.driver.modbus;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointTraits;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Scaling;
import dev.sluice.iot.driver.Validity;
import dev.sluice.iot.value.Reading;
import java.math.BigInteger;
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
    private final @Nullable BitRange part;
    private @Nullable Integer lastFactor;

    PointCodec(Point point) {
        this.point = point;
        this.location = Location.of(point.definition());
        this.span = location.span();
        this.wholeSpan = location.wholeSpan();
        this.scaling = Scaling.of(point.definition());
        this.part = location.part();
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
        if (isNoData(bytes)) {
            return Readings.noData(point, data.at());
        }
        Span factorSpan = location.scaleFactorSpan();
        if (factorSpan == null) {
            return reading(scaling, bytes, data.at());
        }
        Block factorBlock = blockOf(factorSpan, blocks);
        return factorBlock == null ? null : withFactor(bytes, data, factorBlock);
    }

    /** Whether {@link #encode} needs the registers as they are now. */
    boolean needsCurrent() {
        return part != null || location.scaleFactorAddress() != null;
    }

    /** The registers to write, in wire order. */
    byte[] encode(Command command, Map<Span, Block> current) throws DeviceException {
        DataType type = location.type();
        byte[] bytes;
        if (type == DataType.STRING) {
            bytes = padded(command.text().getBytes(StandardCharsets.UTF_8));
        } else if (location.isBoolean()) {
            bytes = whole(command.flag() ? BigInteger.ONE : BigInteger.ZERO, current);
        } else {
            Span factorSpan = location.scaleFactorSpan();
            Scaling now = factorSpan == null ? scaling : scaling.timesPowerOfTen(factor(blockOf(factorSpan, current)));
            bytes = type.isInteger()
                    ? whole(now.wholeRaw(command.number(), point.definition()), current)
                    : type.encodeReal(now.raw(command.number()));
        }
        return order().rearrange(bytes, 0, location.length());
    }

    /** Manuals give a marker as the bits of the registers, whatever the type's sign. */
    private boolean isNoData(byte[] bytes) {
        PointTraits traits = point.definition().traits();
        return !traits.noData().isEmpty()
                && (Validity.isNoData(traits, new BigInteger(1, bytes))
                        || Validity.isNoData(traits, new BigInteger(bytes))
                        || isByteMarker(traits, bytes));
    }

    private boolean isByteMarker(PointTraits traits, byte[] bytes) {
        return part != null && isSignedByte(part) && Validity.isNoData(traits, part.of(bytes));
    }

    private boolean isSignedByte(BitRange bits) {
        return location.type() == DataType.INT8 && bits.count() == Byte.SIZE;
    }

    private Reading reading(Scaling now, byte[] bytes, long at) {
        Object raw = part == null ? location.type().decode(bytes) : valueOf(part, bytes);
        if (raw instanceof Double && location.type().isInteger()) {
            return Readings.bad(point, at, "the registers don't hold a " + location.type());
        }
        return now.reading(point, raw, at);
    }

    private Object valueOf(BitRange bits, byte[] bytes) {
        BigInteger number = bits.of(bytes);
        if (location.isBoolean()) {
            return number.signum() != 0;
        }
        return isSignedByte(bits) ? (Number) (long) number.byteValue() : Scaling.narrow(number);
    }

    /** Bits that aren't the point's stay as they are. */
    private byte[] whole(BigInteger raw, Map<Span, Block> current) throws DeviceException {
        if (part == null) {
            return location.type().encodeInteger(raw);
        }
        boolean fits =
                isSignedByte(part) ? raw.bitLength() < Byte.SIZE : raw.signum() >= 0 && raw.bitLength() <= part.count();
        if (!fits) {
            throw DeviceException.invalid(
                    "the raw value " + raw + " does not fit the point's " + part.count() + " bits");
        }
        return part.into(registers(blockOf(span, current), span, "the register"), raw);
    }

    private Reading withFactor(byte[] bytes, Block.Data data, Block factorBlock) {
        if (location.type().isSunSpecAbsent(bytes)) {
            return Readings.bad(point, data.at(), "the device marks this value as not implemented");
        }
        try {
            int factor = factor(factorBlock);
            boolean moved = lastFactor != null && lastFactor != factor && !factorBlock.equals(data);
            lastFactor = factor;
            Reading reading = reading(scaling.timesPowerOfTen(factor), bytes, data.at());
            return moved
                    ? Readings.doubt(reading, "the scale factor changed, and was read apart from the value")
                    : reading;
        } catch (DeviceException e) {
            return Readings.bad(point, data.at(), e.reason());
        }
    }

    private int factor(@Nullable Block block) throws DeviceException {
        int factor = ByteBuffer.wrap(registers(block, requireNonNull(location.scaleFactorSpan()), "the scale factor"))
                .getShort();
        if (Math.abs(factor) > MAX_SCALE_FACTOR) {
            throw new DeviceException(
                    DeviceException.Kind.REFUSED, "the scale factor is " + factor + ", outside -10 to 10");
        }
        return factor;
    }

    private byte[] registers(@Nullable Block block, Span wanted, String what) throws DeviceException {
        if (block instanceof Block.Data data) {
            return data.registers(wanted.start(), wanted.count(), location.order());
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

    private @Nullable Block blockOf(Span piece, Map<Span, Block> blocks) {
        Block whole = blocks.get(wholeSpan);
        return whole != null ? whole : blocks.get(piece);
    }

    private WordOrder order() {
        return location.type() == DataType.STRING ? location.order().forText() : location.order();
    }
}
