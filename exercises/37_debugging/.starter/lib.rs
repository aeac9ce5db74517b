//! A shop that hangs in three ways, and the tool to find out why. The lesson is in `README.md`.

use std::marker::PhantomData;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinHandle;
use tokio::time::sleep;
use tracing::field::Empty;
use tracing::{Span, info, info_span};

/// How long a customer waits for the supplier before the shop apologises.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// How long a receipt takes to print.
pub const PRINTING: Duration = Duration::from_secs(1);

/// A future that is inside a span whenever its code runs.
#[must_use = "futures do nothing unless they are awaited"]
pub struct Instrumented<F> {
    // Replace this with what it must keep.
    future: PhantomData<Box<F>>,
}

impl<F> Instrumented<F> {
    /// The number of polls so far is kept in the span's field `polls`, if it has one.
    pub fn new(span: Span, future: F) -> Self {
        drop((span, future));
        Self { future: PhantomData }
    }
}

impl<F: Future> Future for Instrumented<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        todo!("poll with {context:?}, inside the span")
    }
}

/// Rings someone, and is ready when the call is over.
pub type Phone = Box<dyn FnMut(&str) -> BoxFuture<'static, ()> + Send>;

#[derive(Debug, PartialEq)]
pub enum Sale {
    FromTheShelf,
    FromTheSupplier,
}

pub struct Shop {
    shelf: Mutex<Shelf>,
    /// There is one line, so it is held for the whole of a call.
    phone: Mutex<Phone>,
    receipts: mpsc::Sender<String>,
    clerk: JoinHandle<Vec<String>>,
}

struct Shelf {
    stock: u32,
    /// How many have had to come from the supplier.
    shortfall: u32,
}

impl Shop {
    pub fn open(stock: u32, phone: Phone) -> Self {
        let (receipts, mut tray) = mpsc::channel(4);
        let filing = async move {
            let mut filed = Vec::new();
            while let Some(receipt) = tray.recv().await {
                filed.push(receipt);
            }
            filed
        };
        let clerk = tokio::spawn(Instrumented::new(info_span!("clerk", polls = Empty), filing));
        let shelf = Mutex::new(Shelf { stock, shortfall: 0 });
        Self { shelf, phone: Mutex::new(phone), receipts, clerk }
    }

    /// Sells one to `who`. The receipt is printed in the background.
    pub async fn order(&self, who: &str) -> Sale {
        let span = info_span!("order", who, polls = Empty);
        let _entered = span.enter();
        let sale = match self.shelf.lock().await.take_one() {
            Some(sale) => sale,
            None => self.back_order(who).await,
        };
        info!("sold");
        self.print_receipt(who.to_owned());
        sale
    }

    pub async fn shortfall(&self) -> u32 {
        self.shelf.lock().await.shortfall
    }

    /// Waits for the receipts that are still printing, and gives whom each was for.
    pub async fn close(self) -> Vec<String> {
        let Self { clerk, .. } = self;
        let closing = Instrumented::new(info_span!("close", polls = Empty), clerk);
        closing.await.expect("the clerk does not panic")
    }

    async fn back_order(&self, who: &str) -> Sale {
        let ordering = async {
            self.shelf.lock().await.shortfall += 1;
            let mut supplier = pin!(self.call("the supplier"));
            tokio::select! {
                () = &mut supplier => {}
                () = sleep(PATIENCE) => {
                    self.call(who).await;
                    supplier.await;
                }
            }
            Sale::FromTheSupplier
        };
        Instrumented::new(info_span!("back order", polls = Empty), ordering).await
    }

    async fn call(&self, whom: &str) {
        let calling = async {
            let mut phone = self.phone.lock().await;
            info!("ringing");
            phone(whom).await;
        };
        Instrumented::new(info_span!("call", who = whom, polls = Empty), calling).await;
    }

    fn print_receipt(&self, who: String) {
        let receipts = self.receipts.clone();
        tokio::spawn(async move {
            sleep(PRINTING).await;
            info!("printed");
            let _ = receipts.send(who).await;
        });
    }
}

impl Shelf {
    fn take_one(&mut self) -> Option<Sale> {
        self.stock = self.stock.checked_sub(1)?;
        Some(Sale::FromTheShelf)
    }
}
