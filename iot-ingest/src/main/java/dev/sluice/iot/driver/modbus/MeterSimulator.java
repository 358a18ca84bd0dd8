package dev.sluice.iot.driver.modbus;

import com.ghgande.j2mod.modbus.ModbusException;
import com.ghgande.j2mod.modbus.procimg.IllegalAddressException;
import com.ghgande.j2mod.modbus.procimg.InputRegister;
import com.ghgande.j2mod.modbus.procimg.SimpleInputRegister;
import com.ghgande.j2mod.modbus.procimg.SimpleProcessImage;
import com.ghgande.j2mod.modbus.procimg.SimpleRegister;
import com.ghgande.j2mod.modbus.slave.ModbusSlave;
import com.ghgande.j2mod.modbus.slave.ModbusSlaveFactory;
import dev.sluice.iot.driver.Simulator;
import dev.sluice.iot.driver.Wave;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.springframework.stereotype.Component;

/** A building's three-phase main meter, served by j2mod. */
@Component
class MeterSimulator implements Simulator {

    private static final String POINTS = """
            name,table,address,type,byteOrder,scale,unit,writable,min,max
            voltage L1,input,0,float32,ABCD,,V,,,
            voltage L2,input,2,float32,ABCD,,V,,,
            voltage L3,input,4,float32,ABCD,,V,,,
            current L1,input,6,float32,ABCD,,A,,,
            current L2,input,8,float32,ABCD,,A,,,
            current L3,input,10,float32,ABCD,,A,,,
            power,input,12,float32,ABCD,,kW,,,
            energy,input,14,uint64,ABCD,0.001,kWh,,,
            frequency,input,18,uint16,,0.01,Hz,,,
            demand limit,holding,0,uint16,,0.1,kW,true,20,150
            """;

    @Override
    public Running start() {
        try {
            InetAddress loopback = InetAddress.getLoopbackAddress();
            int port;
            try (var probe = new ServerSocket(0, 1, loopback)) {
                port = probe.getLocalPort();
            }
            ModbusSlave slave = ModbusSlaveFactory.createTCPSlave(loopback, port, 4, false);
            slave.addProcessImage(1, new Registers());
            slave.open();
            return new Simulator.Served(
                    "main-meter",
                    Map.of("protocol", ModbusSettings.TCP, "host", "127.0.0.1", "port", port),
                    POINTS,
                    "addressing=wire",
                    slave::close);
        } catch (IOException | ModbusException e) {
            throw new IllegalStateException("Cannot start the simulated meter: " + e.getMessage(), e);
        }
    }

    /** Works out its measurements for each request, so that no reply mixes two moments. */
    private static final class Registers extends SimpleProcessImage {

        private static final Wave POWER = new Wave(60, 20, 90);
        private static final Wave FREQUENCY = new Wave(50, 0.04, 23);
        private static final List<Wave> VOLTAGES =
                List.of(new Wave(230, 2, 47), new Wave(231, 1.5, 59), new Wave(229, 2.5, 71));
        private static final int COUNT = 19;

        Registers() {
            addRegister(new SimpleRegister(1000));
        }

        @Override
        public synchronized InputRegister[] getInputRegisterRange(int start, int count) {
            if (start + count > COUNT) {
                throw new IllegalAddressException();
            }
            ByteBuffer now = ByteBuffer.allocate(COUNT * 2);
            double power = POWER.now();
            VOLTAGES.forEach(voltage -> now.putFloat((float) voltage.now()));
            VOLTAGES.forEach(voltage -> now.putFloat(Math.round(power * 10_000 / 3 / voltage.now()) / 10f));
            now.putFloat((float) power);
            // 60 kW on average is one watt-hour each 60 ms.
            now.putLong(System.currentTimeMillis() % TimeUnit.DAYS.toMillis(3650) / 60);
            now.putShort((short) Math.round(FREQUENCY.now() * 100));
            return IntStream.range(start, start + count)
                    .mapToObj(address -> new SimpleInputRegister(now.get(2 * address), now.get(2 * address + 1)))
                    .toArray(InputRegister[]::new);
        }
    }
}
