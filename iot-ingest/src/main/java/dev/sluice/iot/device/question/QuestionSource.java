package dev.sluice.iot.device.question;

import java.util.List;

/** What a poller asks of the centre to answer its site's test reads and discoveries. */
public interface QuestionSource {
    List<Question> openQuestions();

    /** False if another poller was quicker. */
    boolean take(long question);

    void answer(long question, Question.Answer answer);
}
