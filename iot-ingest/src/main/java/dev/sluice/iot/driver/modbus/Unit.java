package dev.sluice.iot.driver.modbus;

import com.ghgande.j2mod.modbus.msg.ModbusRequest;
import com.ghgande.j2mod.modbus.msg.ReadCoilsRequest;
import com.ghgande.j2mod.modbus.msg.ReadInputDiscretesRequest;
import com.ghgande.j2mod.modbus.msg.ReadInputRegistersRequest;
import com.ghgande.j2mod.modbus.msg.ReadMultipleRegistersRequest;
import com.ghgande.j2mod.modbus.msg.WriteCoilRequest;
import com.ghgande.j2mod.modbus.msg.WriteMultipleCoilsRequest;
import com.ghgande.j2mod.modbus.msg.WriteMultipleRegistersRequest;
import com.ghgande.j2mod.modbus.msg.WriteSingleRegisterRequest;
import com.ghgande.j2mod.modbus.procimg.Register;
import com.ghgande.j2mod.modbus.procimg.SimpleRegister;
import com.ghgande.j2mod.modbus.util.BitVector;
import com.ghgande.j2mod.modbus.util.ModbusUtil;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One Modbus unit on a channel. It checks that each reply has the shape that its request calls for. */
final class Unit {

    private final ModbusChannel channel;
    private final ModbusSettings settings;

    Unit(ModbusChannel channel, ModbusSettings settings) {
        this.channel = channel;
        this.settings = settings;
    }

    Block.Data read(ModbusTable table, int start, int count) throws DeviceException {
        ModbusRequest request = switch (table) {
            case HOLDING -> new ReadMultipleRegistersRequest(start, count);
            case INPUT -> new ReadInputRegistersRequest(start, count);
            case COIL -> new ReadCoilsRequest(start, count);
            case DISCRETE -> new ReadInputDiscretesRequest(start, count);
        };
        byte[] reply = exchange(request, null);
        int expected = table.holdsBits() ? (count + 7) / 8 : count * 2;
        if (reply.length != expected + 1 || Byte.toUnsignedInt(reply[0]) != expected) {
            throw misshapen(
                    "the reply has " + (reply.length - 1) + " bytes of data where " + expected + " were asked for");
        }
        return new Block.Data(start, Arrays.copyOfRange(reply, 1, reply.length), System.currentTimeMillis());
    }

    void writeCoil(int address, Command command) throws DeviceException {
        var bits = new BitVector(1);
        bits.setBit(0, command.flag());
        write(
                settings.multipleWritesOnly()
                        ? new WriteMultipleCoilsRequest(address, bits)
                        : new WriteCoilRequest(address, command.flag()),
                command);
    }

    void writeRegisters(int address, byte[] bytes, Command command) throws DeviceException {
        var registers = new Register[bytes.length / 2];
        if (registers.length > ReadLimits.MAX_WRITTEN_REGISTERS) {
            throw DeviceException.invalid(
                    "Modbus writes at most " + ReadLimits.MAX_WRITTEN_REGISTERS + " registers at once");
        }
        Arrays.setAll(registers, i -> new SimpleRegister(bytes[2 * i], bytes[2 * i + 1]));
        boolean single = registers.length == 1 && !settings.multipleWritesOnly();
        write(
                single
                        ? new WriteSingleRegisterRequest(address, registers[0])
                        : new WriteMultipleRegistersRequest(address, registers),
                command);
    }

    private void write(ModbusRequest request, Command command) throws DeviceException {
        byte[] reply;
        try {
            reply = exchange(request, command);
        } catch (ExceptionReply refusal) {
            // A refusal would say that the device is as it was, and let the next write out at once.
            throw refusal.isProvisional() ? DeviceException.unreachable(refusal.reason()) : refusal;
        }
        if (reply.length < 2 || !Arrays.equals(reply, 0, 2, request.getMessage(), 0, 2)) {
            throw misshapen("the reply confirms a write to another address");
        }
    }

    private byte[] exchange(ModbusRequest request, @Nullable Command write) throws DeviceException {
        request.setUnitID(settings.unitId());
        if (!settings.requestDelay().isZero()) {
            ModbusUtil.sleep(settings.requestDelay().toMillis());
        }
        return channel.exchange(request, settings, write);
    }

    private DeviceException misshapen(String reason) {
        channel.distrust(settings.unitId());
        return DeviceException.unreachable(reason);
    }
}
