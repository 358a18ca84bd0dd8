package dev.sluice.iot.driver.modbus;

import com.ghgande.j2mod.modbus.msg.ModbusRequest;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import org.jspecify.annotations.Nullable;

/** Carries one request at a time to the units behind a connection or serial line. */
interface ModbusChannel extends AutoCloseable {

    /**
     * Sends a request once, and returns what follows the function code in the reply to that very request.
     *
     * @param write the command that the request carries out, whose permit is checked just before sending
     */
    byte[] exchange(ModbusRequest request, ModbusSettings settings, @Nullable Command write) throws DeviceException;

    /** Says that the unit's last reply made no sense, so that what follows it cannot be believed either. */
    void distrust(int unitId);

    @Override
    void close();
}
