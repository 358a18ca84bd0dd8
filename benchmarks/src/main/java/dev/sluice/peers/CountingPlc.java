package dev.sluice.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.opcua.SimulatedPlc;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.eclipse.milo.opcua.sdk.server.OpcUaServerConfigLimits;
import org.eclipse.milo.opcua.sdk.server.nodes.UaVariableNode;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;

/** Takes a port, a number of variables and one of rounds. Once told to, it counts every variable up by one each second. */
final class CountingPlc {

    private CountingPlc() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        try (var plc = new SimulatedPlc(Integer.parseInt(arguments[0]), new OpcUaServerConfigLimits() {}, 0, null)) {
            List<UaVariableNode> variables = IntStream.range(0, Integer.parseInt(arguments[1]))
                    .mapToObj(n -> plc.add("v" + n, 0, null))
                    .toList();
            System.out.println(plc.start().device().get("serverCertificate"));
            var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            var unused = input.readLine();
            long began = System.nanoTime();
            for (int round = 1; round <= Integer.parseInt(arguments[2]); round++) {
                var value = new Variant(round);
                variables.forEach(variable -> variable.setValue(new DataValue(value)));
                TimeUnit.NANOSECONDS.sleep(began + TimeUnit.SECONDS.toNanos(round) - System.nanoTime());
            }
            unused = input.readLine();
        }
    }
}
