package dev.sluice.app.demo;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.loop.Loop;
import dev.sluice.iot.driver.Simulator;
import dev.sluice.local.Ports;
import dev.sluice.opcua.SimulatedPlc;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.milo.opcua.sdk.server.OpcUaServerConfigLimits;
import org.eclipse.milo.opcua.sdk.server.nodes.UaVariableNode;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.springframework.stereotype.Component;

/** A bottling line's PLC. */
@Component
class SamplePlc implements Simulator {

    @Override
    public Running start() {
        var plc = new SimulatedPlc(Ports.free(), new OpcUaServerConfigLimits() {}, 0, null);
        UaVariableNode setpoint = plc.add("Setpoint", (short) 1450, "rpm");
        UaVariableNode speed = plc.add("Speed", 1450.0, "rpm");
        UaVariableNode bottles = plc.add("Bottles", 0L, null);
        plc.start();
        var seconds = new AtomicLong();
        Loop line = Loop.every("sample-plc", Duration.ofSeconds(1), () -> {
            double wanted = ((Number) requireNonNull(setpoint.getValue().value().value())).doubleValue();
            speed.setValue(new DataValue(new Variant(Math.rint(wanted + 12 * Math.sin((double) seconds.get() / 9)))));
            bottles.setValue(new DataValue(new Variant(4 * seconds.incrementAndGet())));
        });
        line.start();
        return new Served("bottling-plc", plc.device(), """
  name,nodeId,unit,writable,min,max
  speed,nsu=urn:plant;s=Speed,rpm,,,
  setpoint,nsu=urn:plant;s=Setpoint,rpm,true,0,3000
  bottles,nsu=urn:plant;s=Bottles,,,,
  """, "", () -> {
            line.stop();
            plc.close();
        });
    }
}
