package dev.sluice.iot.driver.modbus;

import com.ghgande.j2mod.modbus.ModbusIOException;
import com.ghgande.j2mod.modbus.io.ModbusTCPTransport;
import com.ghgande.j2mod.modbus.msg.ExceptionResponse;
import com.ghgande.j2mod.modbus.msg.ModbusRequest;
import com.ghgande.j2mod.modbus.msg.ModbusResponse;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/**
 * Modbus TCP over j2mod's transport. Its transaction class is left out: that retries writes by itself, accepts any
 * unit's reply, and can return a late reply as the answer to the next request.
 */
final class TcpChannel implements ModbusChannel {

    private final Connection connection = new Connection();
    private @Nullable Socket socket;
    private @Nullable ModbusTCPTransport transport;
    private int transaction;

    @Override
    public byte[] exchange(ModbusRequest request, ModbusSettings settings, @Nullable Command write)
            throws DeviceException {
        Socket open = connection.open(settings);
        if (transport == null || !open.equals(socket)) {
            socket = open;
            transport = new ModbusTCPTransport(socket);
        }
        transaction = (transaction + 1) & 0xFFFF;
        request.setTransactionID(transaction);
        transport.setTimeout(settings.timeoutMillis());
        if (write != null) {
            write.checkPermit();
        }
        long sentAt = System.nanoTime();
        ModbusResponse reply;
        try {
            transport.writeRequest(request);
            reply = transport.readResponse();
        } catch (ModbusIOException e) {
            if (System.nanoTime() - sentAt > settings.timeout().toNanos() * 0.9) {
                close();
                throw DeviceException.silent(settings.timeout());
            }
            // A read is safe to repeat, and a new connection has not worked before, so this ends.
            if (connection.noteLoss() && write == null) {
                return exchange(request, settings, null);
            }
            throw DeviceException.unreachable("the connection was lost, or the reply was not Modbus TCP");
        }
        connection.noteReply();
        if (reply.getUnitID() != request.getUnitID()) {
            throw stray("unit " + reply.getUnitID() + " answered a request to unit " + request.getUnitID());
        }
        if (reply.getTransactionID() != transaction || (reply.getFunctionCode() & 0x7F) != request.getFunctionCode()) {
            throw stray("the reply belongs to another request");
        }
        if (reply instanceof ExceptionResponse refusal) {
            throw ExceptionReply.of(refusal.getExceptionCode());
        }
        return reply.getMessage();
    }

    @Override
    public void distrust(int unitId) {
        close();
    }

    private DeviceException stray(String reason) {
        close();
        return DeviceException.unreachable(reason);
    }

    @Override
    public void close() {
        connection.close();
    }
}
