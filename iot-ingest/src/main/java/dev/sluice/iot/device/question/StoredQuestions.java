package dev.sluice.iot.device.question;

import dev.sluice.iot.device.DeviceId;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Each site's questions, as PostgreSQL has them. */
@Component
public class StoredQuestions {
    private final JdbcClient jdbc;
    private final JsonMapper json;

    StoredQuestions(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    public QuestionSource of(String site) {
        return new QuestionSource() {
            @Override
            public List<Question> openQuestions() {
                return jdbc.sql("""
                        SELECT q.id, kind, q.protocol, link, device_id, revision, body
                        FROM poller_questions q LEFT JOIN devices d ON d.id = device_id
                        WHERE q.site = ? AND NOT taken AND expires_at > now() ORDER BY q.id""")
                        .param(site)
                        .query((row, n) -> new Question(
                                row.getLong(1),
                                Question.Kind.valueOf(row.getString(2)),
                                row.getString(3),
                                row.getString(4),
                                new DeviceId(row.getLong(5)),
                                row.getLong(6),
                                row.getString(7)))
                        .list();
            }

            @Override
            public boolean take(long question) {
                return jdbc.sql("UPDATE poller_questions SET taken = true WHERE id = ? AND site = ? AND NOT taken")
                                .params(question, site)
                                .update()
                        == 1;
            }

            @Override
            public void answer(long question, Question.Answer answer) {
                jdbc.sql("UPDATE poller_questions SET answer = ? WHERE id = ? AND site = ?")
                        .params(json.writeValueAsString(answer), question, site)
                        .update();
            }
        };
    }
}
