package dev.sluice.iot.edge;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.question.Question;
import dev.sluice.iot.device.question.QuestionSource;
import dev.sluice.iot.device.write.Write;
import dev.sluice.iot.device.write.WriteOutcome;
import dev.sluice.iot.device.write.WriteSource;
import dev.sluice.iot.driver.polling.DeviceSource;
import dev.sluice.iot.edge.uplink.Pulse;
import dev.sluice.iot.edge.uplink.UplinkCall;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The site's devices, writes and questions, through the centre. The last heartbeat says what there is. */
record RemoteCentre(UplinkClient client, Contact contact) implements DeviceSource, WriteSource, QuestionSource {
    private static final int ATTEMPTS_TO_TELL = 3;

    @Override
    public String devicesVersion() {
        return contact.last().devicesVersion();
    }

    @Override
    public void onChange(Runnable listener) {
        contact.onPulse(listener);
    }

    @Override
    public List<Device> devices() {
        return client.call(new UplinkCall.Devices(), UplinkClient.PATIENT);
    }

    @Override
    public Map<Long, List<Point>> points(List<Long> devices) {
        return client.call(new UplinkCall.Points(devices), UplinkClient.PATIENT);
    }

    @Override
    public List<Latest> latest(long device) {
        return contact.current().isEmpty() ? List.of() : ask(new UplinkCall.LatestValues(device));
    }

    @Override
    public void report(List<DeviceSource.Report> reports) {
        ask(new UplinkCall.ReportHealth(reports));
    }

    @Override
    public List<String> linksWithWrites() {
        return contact.current().map(Pulse::linksWithWrites).orElse(List.of());
    }

    @Override
    public List<Write> nextWrites(String link) {
        return ask(new UplinkCall.NextWrites(link));
    }

    @Override
    public boolean isSuperseded(long write) {
        return ask(new UplinkCall.IsSuperseded(write));
    }

    @Override
    public Verdict advance(Claim claim, long write, String previous, Duration permit, Duration flight) {
        return ask(new UplinkCall.AdvanceWrite(claim, write, previous, permit, flight));
    }

    @Override
    public void settle(Claim claim, long write, long mark, boolean untouched) {
        tell(new UplinkCall.SettleWrite(claim, write, mark, untouched));
    }

    @Override
    public void end(long write, WriteOutcome outcome) {
        tell(new UplinkCall.EndWrite(
                write,
                outcome.failure(),
                outcome.error(),
                outcome.readBack() == null ? null : outcome.readBack().toString()));
    }

    @Override
    public List<Question> openQuestions() {
        return contact.current().map(Pulse::questions).orElse(List.of());
    }

    @Override
    public boolean take(long question) {
        return ask(new UplinkCall.TakeQuestion(question));
    }

    @Override
    public void answer(long question, Question.Answer answer) {
        tell(new UplinkCall.AnswerQuestion(question, answer));
    }

    private <R> R ask(UplinkCall<R> call) {
        return client.call(call, UplinkClient.QUICK);
    }

    /** For what has happened, which is safe to say twice and costly to lose. */
    private void tell(UplinkCall<UplinkCall.Done> call) {
        for (int attempt = 1; attempt < ATTEMPTS_TO_TELL; attempt++) {
            try {
                ask(call);
                return;
            } catch (Problem e) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
            }
        }
        client.call(call, UplinkClient.PATIENT);
    }
}
