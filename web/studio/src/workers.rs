//! Studio's workers: one that keeps the tables and the model, and a pool for long jobs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::RemoteHandle;
use futures::lock::Mutex;
use js_sys::{Array, Uint8Array};
use leptos::task::spawn_local;
use riskglass_studio_worker::Task;
use riskglass_ui::channel::{Program, WorkerChannel};
use wasm_bindgen::JsValue;

const SCRIPT: &str = "riskglass-studio-worker.js";
const WASM: &str = "riskglass-studio-worker_bg.wasm";
const STOPPED: &str = "a worker stopped, perhaps for lack of memory. Your settings are kept: try again, with fewer workers or a smaller table";

/// What a worker holds between tasks, and a new one must be given again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    Cohort,
    Shape,
    OtherTable,
    Model,
}

/// The worker that keeps things. If it stops, the next task starts another with the same things.
#[derive(Default)]
pub struct SessionWorker {
    program: RefCell<Option<Program>>,
    channel: Mutex<Option<Rc<WorkerChannel>>>,
    held: RefCell<BTreeMap<Held, Array>>,
}

pub type Attachment = Uint8Array;

fn encode<T: Task>(task: T, attachment: Attachment) -> Result<Array, String> {
    let bytes = rmp_serde::to_vec_named(&task).map_err(|error| error.to_string())?;
    Ok(Array::of3(&T::NAME.into(), &Uint8Array::from(&bytes[..]), &attachment))
}

fn decode<T: Task>(message: Option<JsValue>) -> Result<(T::Answer, Attachment), String> {
    let message = Array::from(&message.ok_or(STOPPED)?);
    let answer: Result<T::Answer, String> =
        rmp_serde::from_slice(&Uint8Array::from(message.get(0)).to_vec())
            .map_err(|error| error.to_string())?;
    Ok((answer?, message.get(1).into()))
}

impl SessionWorker {
    async fn program(&self) -> Result<Program, String> {
        if let Some(program) = self.program.borrow().clone() {
            return Ok(program);
        }
        let program = Program::load(SCRIPT, WASM).await?;
        self.program.replace(Some(program.clone()));
        Ok(program)
    }

    pub async fn channel(&self) -> Result<Rc<WorkerChannel>, String> {
        let mut current = self.channel.lock().await;
        if let Some(channel) = current.as_ref().filter(|channel| channel.is_alive()) {
            return Ok(channel.clone());
        }
        let channel = self.program().await?.start().await.ok_or(STOPPED)?;
        let held: Vec<Array> = self.held.borrow().values().cloned().collect();
        for message in held {
            channel.send(&message).await.ok_or(STOPPED)?;
        }
        Ok(current.insert(channel.into()).clone())
    }

    pub async fn ask<T: Task>(&self, task: T) -> Result<T::Answer, String> {
        Ok(self.fetch(task).await?.0)
    }

    /// For a task whose answer comes with an attachment.
    pub async fn fetch<T: Task>(&self, task: T) -> Result<(T::Answer, Attachment), String> {
        decode::<T>(self.channel().await?.send(&encode(task, Attachment::default())?.into()).await)
    }

    /// For a task that leaves the worker holding something, if its answer `is_held`.
    pub async fn give<T: Task>(
        &self,
        what: Held,
        task: T,
        attachment: Attachment,
        is_held: impl Fn(&T::Answer) -> bool,
    ) -> Result<T::Answer, String> {
        let message = encode(task, attachment)?;
        let (answer, _) = decode::<T>(self.channel().await?.send(&message).await)?;
        if is_held(&answer) {
            let mut held = self.held.borrow_mut();
            // A new table has yet to be given its shape.
            held.retain(|other, _| (what, *other) != (Held::Cohort, Held::Shape));
            held.insert(what, message);
        }
        Ok(answer)
    }

    /// Starts `size` more workers, each of which is first given `setup`.
    pub async fn pool(
        &self,
        size: usize,
        setup: impl Task,
        attachment: Attachment,
    ) -> Result<Pool, String> {
        let (program, setup) = (self.program().await?, encode(setup, attachment)?);
        let (queue, waiting) = async_channel::unbounded();
        let pool = Pool { queue, waiting, workers: RefCell::default() };
        for _ in 0..size {
            let (program, setup) = (program.clone(), setup.clone());
            pool.add(async move {
                let channel = program.start().await?;
                channel.send(&setup).await?;
                Some(channel.into())
            });
        }
        Ok(pool)
    }
}

type Queued = (Array, oneshot::Sender<JsValue>);

/// Workers that take tasks in the order given. Dropping it ends them at once.
pub struct Pool {
    queue: async_channel::Sender<Queued>,
    waiting: async_channel::Receiver<Queued>,
    workers: RefCell<Vec<RemoteHandle<Option<()>>>>,
}

impl Pool {
    /// Has a worker take tasks once it is ready. It outlives the pool only if something else holds it.
    pub fn add(&self, ready: impl Future<Output = Option<Rc<WorkerChannel>>> + 'static) {
        let waiting = self.waiting.clone();
        let work = async move {
            let channel = ready.await?;
            while let Ok((message, reply)) = waiting.recv().await {
                reply.send(channel.send(&message).await?).ok();
            }
            Some(())
        };
        let (work, handle) = work.remote_handle();
        spawn_local(work);
        self.workers.borrow_mut().push(handle);
    }

    pub async fn ask<T: Task>(&self, task: T) -> Result<T::Answer, String> {
        let (reply, answer) = oneshot::channel();
        self.queue.try_send((encode(task, Attachment::default())?, reply)).map_err(|_| STOPPED)?;
        Ok(decode::<T>(answer.await.ok())?.0)
    }

    /// Awaits `work`, which asks this pool, unless one of the workers stops first.
    pub async fn during<T>(
        &self,
        work: impl Future<Output = Result<T, String>>,
    ) -> Result<T, String> {
        let stopped = futures::future::select_all(self.workers.take());
        futures::select_biased! {
            result = work.fuse() => result,
            _ = stopped.fuse() => Err(STOPPED.into()),
        }
    }
}
