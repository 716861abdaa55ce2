//! Limits the time that a template may take, and the text that it may write.
//!
//! Tera counts no steps and cannot be interrupted. So it runs in a thread of its own, which is left
//! behind when its time is up, and ends at its next write.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use tera::{Context, Tera, TeraResult};

use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Limits {
    time: Duration,
    bytes: usize,
}

pub(super) const STATED: Limits = Limits {
    time: Duration::from_secs(10),
    bytes: 100_000_000,
};

/// That of a main thread, which Tera's own limits on nesting assume.
const STACK_BYTES: usize = 8 << 20;

struct Bounded {
    text: Vec<u8>,
    most: usize,
    is_full: bool,
    deadline: Instant,
}

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.is_full = self.text.len() + bytes.len() > self.most;
        if self.is_full || Instant::now() > self.deadline {
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        self.text.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What Tera gives, unless it passes a limit first.
pub(super) fn render(
    tera: &Tera,
    name: &str,
    names: &Context,
    limits: Limits,
) -> Result<TeraResult<String>> {
    let deadline = Instant::now() + limits.time;
    let mut out = Bounded {
        text: Vec::new(),
        most: limits.bytes,
        is_full: false,
        deadline,
    };
    let (sender, receiver) = mpsc::channel();
    let (tera, template, names) = (tera.clone(), name.to_owned(), names.clone());
    let work = move || _ = sender.send((tera.render_to(&template, &names, &mut out), out));
    let started = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    let past =
        |limit: String| Error::new(format!("rendering `{name}` passed the limit of {limit}"));
    match receiver.recv_timeout(limits.time) {
        Ok((_, out)) if out.is_full => Err(past(format!("{} MB", limits.bytes / 1_000_000))),
        Ok((done, out)) if done.is_ok() || Instant::now() < deadline => {
            Ok(done.map(|()| String::from_utf8_lossy(&out.text).into_owned()))
        }
        Ok(_) | Err(RecvTimeoutError::Timeout) => {
            Err(past(format!("{} seconds", limits.time.as_secs())))
        }
        Err(RecvTimeoutError::Disconnected) => {
            let cause = started.err().map_or("it stopped".into(), |e| e.to_string());
            Err(Error::new(format!("cannot render `{name}`: {cause}")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_loop_is_left_when_its_time_is_up() {
        let mut tera = Tera::new();
        let (_never, stalled) = mpsc::channel::<()>();
        let stalled = std::sync::Mutex::new(stalled);
        tera.register_function("stall", move |_: tera::Kwargs, _: &tera::State| {
            stalled.lock().unwrap().recv().is_ok()
        });
        tera.add_raw_template("page", "{{ stall() }}").unwrap();
        let time = Duration::from_millis(1);
        let outcome = render(&tera, "page", &Context::new(), Limits { time, ..STATED });
        assert!(outcome.unwrap_err().to_string().contains("seconds"));
    }
}
